#pragma once

#include <deque>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/io/parsed.h"
#include "lib/io/read_options.h"
#include "lib/io/source.h"
#include "lib/model/model.h"

namespace bracket {

// Tags and attributes match in either letter case.
bool HasTag(pugi::xml_node element, const char* tag);
std::vector<pugi::xml_node> Children(pugi::xml_node parent, const char* tag,
                                     const char* older_tag = "");
// Empty if it is absent.
Word Attribute(pugi::xml_node element, const char* name);

// Passes each blank-separated word of an element's text to `take`, until that fails.
absl::Status ForEachWord(pugi::xml_node element, absl::FunctionRef<absl::Status(Word)> take);

// A parsed XML file, which owns its nodes and their words.
class XmlFile {
 public:
  // Both views must outlive this object.
  absl::Status Load(std::string_view bytes, std::string_view file_name, ReadAllowance& allowance);

  pugi::xml_node root() const { return document_.document_element(); }
  const Source& source() const { return source_; }
  absl::Status Error(pugi::xml_node node, const std::string& what, const std::string& cause) const;

  // The whole text of an element, less the blanks around it.
  Word TextOf(pugi::xml_node element);
  absl::StatusOr<pugi::xml_node> OnlyChild(pugi::xml_node parent, const char* tag,
                                           const std::string& what) const;

 private:
  Source source_;
  std::string buffer_;
  std::string outline_;  // stands in for a file that is not UTF-8 when lines are counted
  pugi::xml_document document_;
  std::deque<std::string> joined_texts_;
};

// Loads a file, and gives it to a `Reader` with what is left of the allowance.
template <typename Reader>
absl::StatusOr<Parsed<Model>> ReadXmlWith(std::string_view bytes, std::string_view file_name,
                                          const ReadOptions& options) {
  ReadAllowance allowance(options);
  XmlFile file;
  if (absl::Status status = file.Load(bytes, file_name, allowance); !status.ok()) return status;
  return Reader(file, allowance).Read();
}

}  // namespace bracket
