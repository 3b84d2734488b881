#include "server/json.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/message_differencer.h>

#include <cmath>

#include "tests/client/programs.h"

namespace bracket::test {
namespace {

using Field = google::protobuf::FieldDescriptor;

// Gives each field a value of its own, so that one which is missed or misplaced shows.
void FillEveryField(google::protobuf::Message& message, int& count) {
  const auto& fields = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);
    const bool list = field->is_repeated();
    for (int copy = 0; copy < (list ? 2 : 1); ++copy) {
      const int n = ++count;
      const std::string text = "\"\\\n\x1b é" + std::string(40 * n, 'x');
      if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
        FillEveryField(
            list ? *fields.AddMessage(&message, field) : *fields.MutableMessage(&message, field),
            count);
      } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
        list ? fields.AddString(&message, field, text) : fields.SetString(&message, field, text);
      } else if (field->cpp_type() == Field::CPPTYPE_DOUBLE) {
        list ? fields.AddDouble(&message, field, 1.0 / n)
             : fields.SetDouble(&message, field, -1e-300 / n);
      } else if (field->cpp_type() == Field::CPPTYPE_INT32) {
        list ? fields.AddInt32(&message, field, n) : fields.SetInt32(&message, field, n);
      } else if (field->cpp_type() == Field::CPPTYPE_INT64) {
        fields.SetInt64(&message, field, (int64_t{1} << 60) + n);
      } else if (field->cpp_type() == Field::CPPTYPE_BOOL) {
        fields.SetBool(&message, field, true);
      } else {
        fields.SetEnumValue(&message, field, 2);
      }
    }
  }
}

TEST(UpdateJson, SaysWhatProtobufWould) {
  v1::Update full;
  int count = 0;
  FillEveryField(full, count);
  v1::Update unbounded;
  unbounded.set_log_lower(-HUGE_VAL);
  unbounded.set_log_upper(HUGE_VAL);
  v1::Update exact;
  for (int states = 1; states < 400; states += 7) {
    v1::Marginal& marginal = *exact.add_marginals();
    for (int state = 1; state <= states; ++state) marginal.add_estimate(1e-200 / state);
    *marginal.mutable_lower() = *marginal.mutable_upper() = marginal.estimate();
  }
  for (const v1::Update& update : {full, unbounded, exact}) {
    using google::protobuf::Struct;
    const std::string ours = server::JsonLine(update);
    const std::string theirs =
        server::JsonLine(static_cast<const google::protobuf::Message&>(update));
    EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(LastLine<Struct>(ours),
                                                                   LastLine<Struct>(theirs)))
        << ours << theirs;
  }
}

}  // namespace
}  // namespace bracket::test
