package alert

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The functions here walk YAML's own tree. Decoding into structs would give errors that speak of Go's types, and
// that quote values, which may be secrets.

// mapping is a YAML mapping, without its entries that have no value.
type mapping map[string]*yaml.Node

// namePattern keeps names safe in a URL, a log line, a header and a metric's label.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// errNoQueries keeps a file that an editor has emptied, and has yet to fill, from removing every query.
var errNoQueries = errors.New(`it has no queries; if that is meant, write "queries: {}"`)

func parseYAML(text []byte) (*yaml.Node, error) {
	if utf8.Valid(text) {
		// Text copied from a web page has no-break spaces, which YAML takes for letters.
		text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) || err == nil && isNull(document.Content[0]) {
		return nil, errNoQueries
	}
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case errors.Is(err, io.EOF), err == nil && isNull(second.Content[0]):
		return document.Content[0], nil
	case err == nil:
		return nil, faultAt(&second, "a second YAML document begins here, and there may be only one")
	default:
		return nil, fmt.Errorf("it is not YAML: %s (indent with spaces, and put 'single quotes' around a query that starts with a quote or has \": \")",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
}

func faultAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", node.Line, fmt.Errorf(format, args...))
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries returns what a mapping holds, empty values too. A nil node holds nothing.
func entries(node *yaml.Node, what string) (mapping, error) {
	if node == nil {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, faultAt(node, `%s must be lines of the form "name: value", with no "-" before them`, what)
	}
	var decoded map[string]yaml.Node
	if err := node.Decode(&decoded); err != nil {
		if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
			return nil, errors.New(mismatch.Errors[0])
		}
		return nil, err
	}
	if len(decoded) < len(node.Content)/2 && !slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.ShortTag() == "!!merge" }) {
		return nil, faultAt(node, "%s has an entry with no name", what)
	}
	found := make(mapping, len(decoded))
	for key, value := range decoded {
		found[key] = unaliased(&value)
	}
	return found, nil
}

// settings is entries for a mapping that may have only the known keys.
func settings(node *yaml.Node, what string, known ...string) (mapping, error) {
	found, err := entries(node, what)
	for _, key := range found.inOrder() {
		if !slices.Contains(known, key) {
			return nil, faultAt(found[key], "%s has no setting %s, only %s", what, quoteName(key), strings.Join(known, ", "))
		}
	}
	maps.DeleteFunc(found, func(_ string, value *yaml.Node) bool { return isNull(value) })
	return found, err
}

// named is entries for a mapping whose keys are the user's names.
func named(node *yaml.Node, what string, limit int) (mapping, error) {
	if node != nil && len(node.Content) > 2*limit {
		return nil, faultAt(node, "there are %d %s, and the limit is %d", len(node.Content)/2, what, limit)
	}
	found, err := entries(node, what)
	for _, name := range found.inOrder() {
		if !namePattern.MatchString(name) {
			return nil, faultAt(found[name], "the name %s must be 1 to 64 of A-Z, a-z, 0-9, _ and -", quoteName(name))
		}
	}
	return found, err
}

// inOrder returns the keys as the file has them.
func (m mapping) inOrder() []string {
	keys := slices.Sorted(maps.Keys(m))
	slices.SortStableFunc(keys, func(a, b string) int { return m[a].Line - m[b].Line })
	return keys
}

// scalar returns a value as it was typed, so that the query 123 is no number.
func scalar(node *yaml.Node, what string) (string, error) {
	if node.Kind != yaml.ScalarNode || node.Style&yaml.TaggedStyle != 0 {
		return "", faultAt(node, "%s must be text: put 'single quotes' around it", what)
	}
	return strings.TrimSpace(node.Value), nil
}

// oneOrMany returns a list's items, or a value that stands alone.
func oneOrMany(node *yaml.Node) []*yaml.Node {
	switch {
	case node == nil:
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	default:
		return []*yaml.Node{node}
	}
}

// quoteName leaves out what follows the start of a URL or a secret that was typed in a name's place.
func quoteName(name string) string {
	for _, start := range []string{":", secretPrefix} {
		if before, _, found := strings.Cut(name, start); found {
			name = before + start + "…"
		}
	}
	return fmt.Sprintf("%.70q", name)
}
