#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "client/cli/text.h"
#include "server/command_line.h"

// Ways to declare an option. They are inline because each file that includes CLI11 is slow to
// build.
namespace bracket::cli {

template <typename Value, typename Target>
CLI::Option* AddOption(CLI::App& app, const std::string& name, const std::string& value_name,
                       const std::string& help, const Target& set) {
  return app.add_option_function<Value>(name, set, help)->type_name(value_name);
}

// `add` gets each value as it was typed.
inline CLI::Option* AddRepeatable(CLI::App& app, const std::string& name,
                                  const std::string& value_name, const std::string& help,
                                  const std::function<void(const std::string&)>& add) {
  const auto add_all = [add](const CLI::results_t& texts) {
    for (const std::string& text : texts) add(text);
    return true;
  };
  return app.add_option(name, add_all, help)->type_name(value_name)->take_all();
}

inline CLI::Option* AddChoice(CLI::App& app, const std::string& name,
                              const std::vector<std::string>& choices, const std::string& help,
                              const std::function<void(int)>& set) {
  const std::string list = absl::StrJoin(choices, ", ");
  return AddOption<std::string>(
      app, name, "NAME", help + ": " + list, [=](const std::string& text) {
        const auto found = std::find(choices.begin(), choices.end(), text);
        if (found == choices.end())
          throw CLI::ValidationError(name, text + " is not one of " + list);
        set(static_cast<int>(found - choices.begin()));
      });
}

// The option for one of `message`'s enum or number fields.
inline void AddField(CLI::App& app, google::protobuf::Message& message,
                     const std::string& field_name, const std::string& help,
                     const std::string& value_name = "N") {
  using google::protobuf::FieldDescriptor;
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(field_name);
  const auto* fields = message.GetReflection();
  const std::string name = OptionName(field_name);
  auto* target = &message;
  if (const auto* values = field->enum_type()) {
    std::vector<std::string> choices;  // all but the unspecified value, which is first
    for (int i = 1; i < values->value_count(); ++i) choices.push_back(Spelling(*values->value(i)));
    AddChoice(app, name, choices, help,
              [=](int choice) { fields->SetEnum(target, field, values->value(choice + 1)); });
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
    AddOption<double>(app, name, value_name, help,
                      [=](double value) { fields->SetDouble(target, field, value); });
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    AddOption<int64_t>(app, name, value_name, help,
                       [=](int64_t value) { fields->SetInt64(target, field, value); });
  } else {
    AddOption<int>(app, name, value_name, help,
                   [=](int value) { fields->SetInt32(target, field, value); });
  }
}

// CLI11 would take a negative number for an unsigned one.
inline void AddSeed(CLI::App& app, const std::string& help,
                    const std::function<void(uint64_t)>& set) {
  AddOption<std::string>(app, "--seed", "N", help, [set](const std::string& text) {
    uint64_t seed = 0;
    if (!absl::SimpleAtoi(text, &seed)) {
      throw CLI::ValidationError("--seed", text + " is not a whole number from 0 to 2^64 - 1");
    }
    set(seed);
  });
}

inline CLI::Option* AddPath(CLI::App& app, const std::string& name, std::string& path,
                            const std::string& help) {
  return AddOption<std::string>(app, name, "FILE", help, [name, &path](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError(name, "the path is empty");
    path = text;
  });
}

inline CLI::Option* AddText(CLI::App& app, const std::string& name, const std::string& value_name,
                            std::string& text, const std::string& help) {
  return AddOption<std::string>(app, name, value_name, help,
                                [&text](const std::string& given) { text = given; });
}

inline void AddPositional(CLI::App& app, const std::string& name, std::string& text,
                          const std::string& help) {
  AddText(app, name, "", text, help)->required();
}

inline CLI::Option* AddFlag(CLI::App& app, const std::string& name, bool& flag,
                            const std::string& help) {
  return app.add_flag_function(
      name, [&flag](int64_t count) { flag = count > 0; }, help);
}

}  // namespace bracket::cli
