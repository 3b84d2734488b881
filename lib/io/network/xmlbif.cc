#include "lib/io/network/xmlbif.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/io/network/builder.h"
#include "lib/io/network/rows.h"
#include "lib/io/network/xml.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

class XmlBifReader {
 public:
  XmlBifReader(XmlFile& file, const ReadAllowance& allowance)
      : file_(file),
        builder_(file.source(), allowance),
        version_(Attribute(file.root(), "VERSION").text) {}

  absl::StatusOr<Parsed<Model>> Read() && {
    if (HasTag(file_.root(), "smile"))
      return file_.Error(file_.root(), "XMLBIF", "this is GeNIe's XDSL; name the file .xdsl");
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node network,
                             file_.OnlyChild(file_.root(), "NETWORK", "XMLBIF"));
    for (const pugi::xml_node variable : Children(network, "VARIABLE"))
      BRACKET_RETURN_IF_ERROR(Declare(variable));
    for (const pugi::xml_node definition : Children(network, "DEFINITION", "PROBABILITY"))
      BRACKET_RETURN_IF_ERROR(Define(definition));
    return std::move(builder_).Finish();
  }

 private:
  absl::StatusOr<std::vector<Word>> Names(const std::vector<pugi::xml_node>& elements,
                                          const char* what) {
    std::vector<Word> names;
    for (const pugi::xml_node element : elements)
      BRACKET_RETURN_IF_ERROR(builder_.AppendName(what, file_.TextOf(element), names));
    return names;
  }

  absl::Status Declare(pugi::xml_node variable) {
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node name_element,
                             file_.OnlyChild(variable, "NAME", "VARIABLE"));
    const Word name = file_.TextOf(name_element);
    // Version 0.3 has the type as an attribute, and 0.2 as an element.
    std::vector<Word> types = {Attribute(variable, "TYPE")};
    for (const pugi::xml_node type : Children(variable, "TYPE"))
      types.push_back(file_.TextOf(type));
    NodeKind kind = NodeKind::kChance;
    for (const Word& word : types) {
      const std::string type = absl::AsciiStrToLower(std::string(word.text));
      if (type == "decision") {
        kind = NodeKind::kDecision;
      } else if (type == "utility") {
        kind = NodeKind::kUtility;
      } else if (!type.empty() && type != "nature" && type != "chance" && type != "discrete") {
        return file_.source().Error(
            word.at, "variable " + Quoted(name.text),
            "TYPE " + Quoted(word.text) + " is not supported; nature, decision and utility are");
      }
    }
    BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> states,
                             Names(Children(variable, "OUTCOME", "VALUE"), "VARIABLE"));
    return builder_.Declare(name, kind, states);
  }

  absl::Status Define(pugi::xml_node definition) {
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node child,
                             file_.OnlyChild(definition, "FOR", "DEFINITION"));
    BRACKET_ASSIGN_OR_RETURN(const std::vector<Word> parents,
                             Names(Children(definition, "GIVEN"), "DEFINITION"));
    BRACKET_ASSIGN_OR_RETURN(const NodeFamily family,
                             builder_.Define(file_.TextOf(child), parents));
    if (family.kind == NodeKind::kDecision) return absl::OkStatus();
    if (const auto rows = Children(definition, "ENTRY", "DEFAULT"); !rows.empty()) {
      return file_.Error(rows[0], family.what,
                         absl::StrCat("<", rows[0].name(), "> is not supported; <TABLE> is"));
    }
    BRACKET_ASSIGN_OR_RETURN(const pugi::xml_node table,
                             file_.OnlyChild(definition, "TABLE", family.what));
    std::vector<double> entries;
    BRACKET_RETURN_IF_ERROR(
        ForEachWord(table, [&](Word word) { return builder_.AppendEntry(family, word, entries); }));
    // Version 0.2 has the child slowest. Its files do not always state a version.
    const bool child_slowest =
        version_ == "0.2" || (version_.empty() && HasTag(definition, "PROBABILITY"));
    if (child_slowest && static_cast<double>(entries.size()) == family.rows * family.states)
      entries = MadeFastest(entries, family.states, entries.size() / family.states);
    return builder_.SetListedTable(family, std::move(entries));
  }

  XmlFile& file_;
  NetworkBuilder builder_;
  std::string_view version_;
};

}  // namespace

absl::StatusOr<Parsed<Model>> ReadXmlBif(std::string_view bytes, std::string_view file_name,
                                         const ReadOptions& options) {
  return ReadXmlWith<XmlBifReader>(bytes, file_name, options);
}

}  // namespace bracket
