#include "lib/io/network/xml.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/io/network/builder.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

// Some releases of aGrUM write <!- ... ->, which no XML parser takes.
void BlankMalformedComments(std::string& text) {
  for (size_t at = 0; (at = text.find("<!- ", at)) != std::string::npos;) {
    const size_t end = text.find("->", at);
    if (end == std::string::npos) return;
    for (; at < end + 2; ++at) text[at] = ' ';
  }
}

// pugixml's offsets count the bytes of its own conversion to UTF-8. This text has the file's line
// ends at those offsets.
std::string OutlineInUtf8(std::string_view bytes, pugi::xml_encoding encoding) {
  const bool wide = encoding == pugi::encoding_utf32_le || encoding == pugi::encoding_utf32_be;
  const bool little = encoding == pugi::encoding_utf16_le || encoding == pugi::encoding_utf32_le;
  const size_t width = encoding == pugi::encoding_latin1 ? 1 : wide ? 4 : 2;
  std::string outline;
  for (size_t at = 0; at + width <= bytes.size(); at += width) {
    uint32_t code = 0;
    for (size_t i = 0; i < width; ++i)
      code = code << 8 | static_cast<uint8_t>(bytes[at + (little ? width - 1 - i : i)]);
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    const int size = 1 + (code >= 0x80) + (code >= 0x800 && !surrogate) + (code >= 0x10000);
    outline.append(size, code == '\n' || code == '\r' ? static_cast<char>(code) : ' ');
  }
  return outline;
}

struct NestingCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    last = node;
    return node.type() != pugi::node_element || depth() < NetworkBuilder::kMaxNesting;
  }
  pugi::xml_node last;
};

}  // namespace

bool HasTag(pugi::xml_node element, const char* tag) {
  return element.type() == pugi::node_element && absl::EqualsIgnoreCase(element.name(), tag);
}

std::vector<pugi::xml_node> Children(pugi::xml_node parent, const char* tag,
                                     const char* older_tag) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent.children()) {
    if (HasTag(child, tag) || HasTag(child, older_tag)) found.push_back(child);
  }
  return found;
}

Word Attribute(pugi::xml_node element, const char* name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (absl::EqualsIgnoreCase(attribute.name(), name))
      return {attribute.value(), element.offset_debug()};
  }
  return {"", element.offset_debug()};
}

absl::Status ForEachWord(pugi::xml_node element, absl::FunctionRef<absl::Status(Word)> take) {
  // Comments may cut an element's text into pieces.
  for (const pugi::xml_node piece : element.children()) {
    const absl::string_view text = piece.value();
    const int64_t at = piece.offset_debug();
    for (const absl::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
      BRACKET_RETURN_IF_ERROR(take({{word.data(), word.size()}, at + (word.data() - text.data())}));
    }
  }
  return absl::OkStatus();
}

absl::Status XmlFile::Load(std::string_view bytes, std::string_view file_name,
                           ReadAllowance& allowance) {
  source_ = {bytes, file_name};
  // A tag makes at most two nodes of the tree, its own and the text after it.
  constexpr double kTagBytes = 128;
  constexpr double kAttributeBytes = 40;
  if (!allowance.Take(static_cast<double>(bytes.size()) +
                      kTagBytes * std::count(bytes.begin(), bytes.end(), '<') +
                      kAttributeBytes * std::count(bytes.begin(), bytes.end(), '='))) {
    return source_.TooLarge(0, "XML", allowance.Refusal());
  }
  buffer_ = bytes;
  BlankMalformedComments(buffer_);
  // Line ends stay as they are, so that a word's offset in its text is its offset in the file.
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      buffer_.data(), buffer_.size(),
      (pugi::parse_default | pugi::parse_trim_pcdata) & ~pugi::parse_eol);
  if (parsed.encoding != pugi::encoding_utf8) {
    outline_ = OutlineInUtf8(bytes, parsed.encoding);
    source_.bytes = outline_;
  }
  if (!parsed) return source_.Error(parsed.offset, "XML", parsed.description());
  if (NestingCheck check; !document_.traverse(check)) {
    return source_.TooLarge(
        check.last.offset_debug(), "XML",
        absl::StrCat("elements nest deeper than the limit of ", NetworkBuilder::kMaxNesting));
  }
  return absl::OkStatus();
}

absl::Status XmlFile::Error(pugi::xml_node node, const std::string& what,
                            const std::string& cause) const {
  return source_.Error(node.offset_debug(), what, cause);
}

Word XmlFile::TextOf(pugi::xml_node element) {
  if (element.first_child() == element.last_child())
    return {element.first_child().value(), element.offset_debug()};
  std::string& text = joined_texts_.emplace_back();
  for (const pugi::xml_node piece : element.children())
    absl::StrAppend(&text, text.empty() ? "" : " ", piece.value());
  return {text, element.offset_debug()};
}

absl::StatusOr<pugi::xml_node> XmlFile::OnlyChild(pugi::xml_node parent, const char* tag,
                                                  const std::string& what) const {
  const std::vector<pugi::xml_node> found = Children(parent, tag);
  if (found.size() == 1) return found[0];
  return Error(parent, what, absl::StrCat("expected one <", tag, ">, found ", found.size()));
}

}  // namespace bracket
