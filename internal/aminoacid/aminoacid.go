// Package aminoacid knows the names of amino acids, so that sites are read alike in articles and in queries.
package aminoacid

import "strings"

// residues maps amino acids' names and three-letter codes, in lower case, to their one-letter codes.
var residues = func() map[string]string {
	table := map[string]string{}
	for code, names := range map[string]string{
		"A": "ala alanine", "R": "arg arginine arginyl", "N": "asn asparagine asparaginyl", "D": "asp aspartate aspartic aspartyl",
		"C": "cys cysteine cysteinyl", "E": "glu glutamate glutamic glutamyl", "Q": "gln glutamine", "G": "gly glycine",
		"H": "his histidine histidyl", "I": "ile isoleucine", "L": "leu leucine", "K": "lys lysine lysyl",
		"M": "met methionine", "F": "phe phenylalanine", "P": "pro proline prolyl", "S": "ser serine seryl",
		"T": "thr threonine threonyl", "W": "trp tryptophan", "Y": "tyr tyrosine tyrosyl", "V": "val valine",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = code
		}
	}
	return table
}()

// Code returns the one-letter code for a word such as Ser, pTyr, lysines or phosphothreonine, or "".
func Code(word string) string {
	word = strings.ToLower(word)
	for _, prefix := range [...]string{"", "p", "phospho", "acetyl", "methyl", "hydroxy"} {
		if name, ok := strings.CutPrefix(word, prefix); ok {
			if code := residues[name] + residues[strings.TrimSuffix(name, "s")]; code != "" {
				return code[:1]
			}
		}
	}
	return ""
}
