#include <pugixml.hpp>
#include <sstream>

#include "lib/io/log_decimal.h"
#include "lib/io/network/writers.h"
#include "lib/io/network/written_network.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

void AddText(pugi::xml_node parent, const char* tag, const std::string& text) {
  parent.append_child(tag).text().set(text.c_str());
}

void AddVariable(pugi::xml_node network, const char* type, const std::string& name,
                 const std::vector<std::string>& states) {
  pugi::xml_node variable = network.append_child("VARIABLE");
  variable.append_attribute("TYPE").set_value(type);
  AddText(variable, "NAME", name);
  for (const std::string& state : states) AddText(variable, "OUTCOME", state);
}

pugi::xml_node AddDefinition(pugi::xml_node network, const Model& model, const std::string& name,
                             std::span<const int> parents) {
  const pugi::xml_node definition = network.append_child("DEFINITION");
  AddText(definition, "FOR", name);
  for (const int parent : parents) AddText(definition, "GIVEN", model.variable_names[parent]);
  return definition;
}

void AddTable(pugi::xml_node definition, std::span<const double> values,
              void (*append)(double, std::string&)) {
  std::string text;
  for (const double value : values) {
    if (!text.empty()) text += ' ';
    append(value, text);
  }
  AddText(definition, "TABLE", text);
}

void AddNodes(pugi::xml_node network, const Model& model) {
  std::vector<const char*> types(model.variable_count(), "nature");
  for (const Decision& decision : model.decisions) types[decision.variable] = "decision";
  for (int variable = 0; variable < model.variable_count(); ++variable)
    AddVariable(network, types[variable], model.variable_names[variable],
                model.state_names[variable]);
  // aGrUM expects a utility to have one outcome.
  for (const UtilityTable& utility : model.utilities)
    AddVariable(network, "utility", utility.name, {"0"});

  for (const Factor& table : model.factors) {
    AddTable(AddDefinition(network, model, model.variable_names[table.scope.back()],
                           std::span(table.scope).first(table.scope.size() - 1)),
             table.log_values, AppendDecimalOfLog);
  }
  for (const Decision& decision : model.decisions)
    AddDefinition(network, model, model.variable_names[decision.variable], decision.informed_by);
  for (const UtilityTable& utility : model.utilities)
    AddTable(AddDefinition(network, model, utility.name, utility.scope), utility.values,
             AppendShortest);
}

}  // namespace

absl::StatusOr<Parsed<std::string>> WriteXmlBif(const Model& model) {
  BRACKET_ASSIGN_OR_RETURN(Parsed<Model> prepared, AsNamedNetwork(model));
  for (const std::string_view name : AllNames(prepared.value)) {
    if (!name.starts_with(' ') && !name.ends_with(' ')) continue;
    return absl::InvalidArgumentError("XMLBIF cannot keep the blanks around the name " +
                                      Quoted(name));
  }
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("BIF");
  root.append_attribute("VERSION").set_value("0.3");
  const pugi::xml_node network = root.append_child("NETWORK");
  AddText(network, "NAME", "unknown");
  AddNodes(network, prepared.value);
  std::ostringstream text;
  document.save(text, "  ");
  return Parsed<std::string>{std::move(text).str(), std::move(prepared.warnings)};
}

}  // namespace bracket
