package indra

import (
	"strings"

	"github.com/bioevents/bioevents/schemas"
)

// processes are the events that INDRA knows as agents, under the names that GO and MeSH give them. The first that
// fits an event's type and trigger is taken.
var processes = [...]struct{ eventType, stems, name, namespace, id string }{
	{"Blood_vessel_development", "angiogen", "angiogenesis", "GO", "GO:0001525"},
	{"Cell_proliferation", "prolifer growth", "cell population proliferation", "GO", "GO:0008283"},
	{"Death", "apopto", "apoptotic process", "GO", "GO:0006915"},
	{"Death", "ferropto", "ferroptosis", "GO", "GO:0097707"},
	{"Death", "necropto", "necroptotic process", "GO", "GO:0070266"},
	{"Death", "pyropto", "pyroptosis", "GO", "GO:0070269"},
	{"Death", "death", "cell death", "GO", "GO:0008219"},
	{"Death", survivalStems, "Cell Survival", "MESH", "D002470"},
	{"Development", "differentiat", "cell differentiation", "GO", "GO:0030154"},
	{"Localization", "migrat", "cell migration", "GO", "GO:0016477"},
	{"Localization", "metasta", "Neoplasm Metastasis", "MESH", "D009362"},
}

// processOf returns nil unless the event is one of the processes, and is not said of an organism or a molecule.
func processOf(e *schemas.Structure) *Agent {
	for _, p := range processes {
		if p.eventType != e.Type || !hasStem(trigger(e), p.stems) {
			continue
		}
		for _, theme := range entities(e, "Theme") {
			if theme.Type == "Organism" || isGene(theme) || chemicalTypes.has(strings.ToLower(theme.Type)) {
				return nil
			}
		}
		return agentOf(e.Trigger.Text, &schemas.Entity{Span: e.Trigger, Name: p.name, IDs: map[string]string{p.namespace: p.id}})
	}
	return nil
}

// compartments are names of GO's cellular components, as Translocation needs them, with the other ways to write each.
var compartments = [...][]string{
	{"nucleus", "nuclear", "nuclei"},
	{"cytoplasm", "cytoplasmic"},
	{"cytosol", "cytosolic"},
	{"plasma membrane", "cell membrane"},
	{"membrane", "membranes"},
	{"cell surface"},
	{"mitochondrion", "mitochondria", "mitochondrial"},
	{"mitochondrial outer membrane", "outer mitochondrial membrane"},
	{"endoplasmic reticulum", "er"},
	{"Golgi apparatus", "golgi"},
	{"nucleolus", "nucleoli", "nucleolar"},
	{"nuclear envelope"},
	{"lysosome", "lysosomes", "lysosomal"},
	{"endosome", "endosomes", "endosomal"},
	{"peroxisome", "peroxisomes"},
	{"chromatin"},
	{"centrosome", "centrosomes"},
	{"kinetochore", "kinetochores"},
	{"focal adhesion", "focal adhesions"},
}

// compartment returns GO's name for a place in the cell, or "".
func compartment(text string) string {
	for _, names := range compartments {
		for _, name := range names {
			if strings.EqualFold(name, text) {
				return names[0]
			}
		}
	}
	return ""
}
