package indra

import (
	"slices"
	"strings"
)

// wordList has a space on both sides of every word, so that it needs no table built at start-up.
type wordList string

func (l wordList) has(word string) bool {
	return word != "" && strings.Contains(string(l), " "+word+" ")
}

// hasStem reports whether one of the stems, which spaces part, is in the text.
func hasStem(text, stems string) bool {
	for stem := range strings.SplitSeq(stems, " ") {
		if strings.Contains(text, stem) {
			return true
		}
	}
	return false
}

// Entities. The types are those of both schemes, and of the corpora that a model of one's own may have learned.
const (
	geneTypes     wordList = " gene_or_gene_product protein gene complex "
	chemicalTypes wordList = " drug_or_compound simple_chemical chemical "
	unnamed       wordList = " sirna sirnas shrna shrnas rnai inhibitor inhibitors antibody antibodies drug drugs protein proteins gene genes " +
		"kinase kinases receptor receptors mrna rna dna "
)

// The words beside an entity.
const (
	reagentWords wordList = " sirna sirnas shrna shrnas rnai antisense inhibitor inhibitors antagonist antagonists blocker blockers "
	lossWords    wordList = " knockdown knockout ko null deficiency deficient depletion deletion silencing ablation loss "
	aimingWords  wordList = " of against targeting for to "
	absenceWords wordList = " absence lack inactivation withdrawal deprivation "
	curbingWords wordList = " inhibition suppression blockade repression downregulation reduction neutralization "
	scarceWords  wordList = " low insufficient "
	// After one of these, the verb is not about the whole of the phrase before it.
	clauseWords wordList = " , ; and which that to "
	// A mutant may do more or less than its gene, and an antibody may block or stimulate.
	variantWords wordList = " mutant mutants mutated mutation mutations variant variants truncated deletant chimeric inactive dead antibody antibodies mab mabs "
	// After these, a gene only says which other thing is meant: "A target genes", "A-interacting protein".
	pointingWords wordList = " target targets responsive containing interacting like related repeat "
	nucleicAcids  wordList = " promoter promoters enhancer enhancers element elements gene genes locus loci mrna mrnas utr dna "
	activeWords   wordList = " active cleaved "
	listWords     wordList = " , and or / "
	qualifiers    wordList = " protein gene mrna kinase phosphatase enzyme enzymatic catalytic transcriptional promoter reporter luciferase receptor "

	amountNouns wordList = " level levels expression expressions mrna mrnas protein proteins transcript transcripts abundance amount amounts content " +
		"contents concentration concentrations accumulation stability production synthesis transcription promoter gene genes "
	activityNouns wordList = " activity activities activation function functions signaling signalling pathway pathways axis "
	phraseEnds    wordList = " , . ; : ) ? and or but in by via through with without to at on of from for as than after before during upon under within " +
		"which that while whereas when both is are was were be been has have had can could may might did does do thereby thus resulting leading "

	// An interaction of these kinds needs no contact.
	remoteWords wordList = " functional functionally genetic genetically lethal synergistic pharmacokinetic drug "

	questionWords wordList = " whether hypothesized hypothesize hypothesised hypothesise hypothesis "
	findingWords  wordList = " , ; found show showed shown demonstrate demonstrated "
)

// Triggers.
const (
	lossStems        = "knock silenc delet deplet deficien ablat null lack absen devoid insufficien loss"
	additionStems    = "treat administ addition added expos inject infus incubat supplement transfect transduc applica stimulat therap deliver"
	mutationStems    = "mutat mutant"
	survivalStems    = "surviv viab"
	degradationStems = "degrad destruct turnover decay"
	pathwayStems     = "signal pathway axis cascade"
	bindingStems     = "bind bound interact associat complex dimer precipitat"
	movementStems    = "transloc recruit import export transport traffick reloc redistrib shuttl releas accumul target entry"
	// enablingStems are positive, although the corpora mark them as plain regulation.
	enablingStems = "mediat cataly driv responsible"
	undoingStems  = "rescu revers restor"
	// indirectStems say nothing of the amount or activity of an entity that they govern.
	indirectStems            = "protect sensiti synerg resist mediat depend requir essential critical necessary"
	undirectedWords wordList = " activity activities effect effects efficacy response responses properties immunity agonism important "
	// attributiveWords describe the next noun as often as they are the verb.
	attributiveWords wordList = " induced mediated stimulated dependent driven evoked triggered activated "

	amountStems = "regulat increas decreas reduc elevat induc lower rais rise accumul deplet repress silenc transactivat trans-activat stabili " +
		"knock loss delet diminish overexpress declin"
	activityStems = "activ inhibit block antagoni stimulat suppress neutrali potentiat"
)

func aspectOfNoun(word string) aspect {
	switch {
	case amountNouns.has(word):
		return amount
	case activityNouns.has(word):
		return activity
	}
	return unstated
}

func aspectOfTrigger(word string) aspect {
	switch {
	// To regulate negatively is not to downregulate.
	case strings.HasPrefix(word, "negativ"), strings.HasPrefix(word, "positiv"):
		return activity
	case hasStem(word, amountStems):
		return amount
	case hasStem(word, activityStems):
		return activity
	}
	return unstated
}

// endsPhrase reports whether an entity before this word is what its phrase is about. It is before its trigger: "B inhibition".
func endsPhrase(word string) bool {
	return word == "" || phraseEnds.has(word) || strings.HasSuffix(word, "ly") || aspectOfTrigger(word) != unstated
}

// modificationIn goes by the trigger's words, since the detector gives a modification that it has no type for the
// nearest one. The sign is -1 for a removal. The name is "" if INDRA has none, or if the word denies the modification.
func modificationIn(word string) (name string, sign int) {
	for _, m := range [...]struct{ stem, name string }{
		{"phosphoryla", "phosphorylation"}, {"ubiquitin", "ubiquitination"}, {"ubiquityl", "ubiquitination"}, {"acetyla", "acetylation"},
		{"methyla", "methylation"}, {"glycosyla", "glycosylation"}, {"glcnacyla", "glycosylation"}, {"hydroxyla", "hydroxylation"},
		{"sumoyla", "sumoylation"}, {"palmitoyla", "palmitoylation"}, {"myristoyla", "myristoylation"}, {"farnesyla", "farnesylation"},
		{"geranylgeranyla", "geranylgeranylation"}, {"ribosyla", "ribosylation"},
	} {
		prefix, _, found := strings.Cut(word, m.stem)
		switch prefix = strings.TrimSuffix(prefix, "-"); {
		case !found:
		case slices.Contains([]string{"un", "non", "a", "rna ", "dna "}, prefix):
			return "", 0
		default:
			return m.name, signOf(strings.HasSuffix(prefix, "de") || prefix == "hypo")
		}
	}
	return "", 0
}

// accepts reports whether a residue, which may be unknown, can take a modification.
func accepts(residue, modification string) bool {
	possible := residue
	switch modification {
	case "phosphorylation":
		possible = "STYHD"
	case "ubiquitination", "sumoylation", "acetylation":
		possible = "KM"
	case "methylation":
		possible = "KRHQ"
	}
	return strings.Contains(possible, residue)
}
