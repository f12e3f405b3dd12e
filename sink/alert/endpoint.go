package alert

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The form of a secret, by the Standard Webhooks specification.
const (
	secretPrefix                   = "whsec_"
	minSecretBytes, maxSecretBytes = 24, 64
)

// variablePattern tells a variable's name from a secret that was typed in its place.
var variablePattern = regexp.MustCompile(`^[A-Z_][A-Z0-9_]{0,63}$`)

// endpoint is a webhook's settings. Both are secret, so no error or log line holds them.
type endpoint struct {
	url string
	// secrets are separated by white space. There are two while one replaces the other.
	secrets string
}

func (r *reading) endpoint(name string, node *yaml.Node) (e endpoint, err error) {
	what := fmt.Sprintf("webhook %q", name)
	given, err := settings(node, what, "url", "url_env", "url_file", "secret_env", "secret_file")
	if err != nil {
		return e, err
	}
	if e.url, err = r.private(given, "url", "url_env", "url_file"); err == nil {
		err = checkURL(e.url)
	}
	if err == nil {
		e.secrets, err = r.private(given, "secret_env", "secret_file")
	}
	if err == nil {
		_, err = signingKeys(e.secrets)
	}
	if err != nil {
		return endpoint{}, faultAt(node, "%s: %w", what, err)
	}
	return e, nil
}

// private returns the value of the one key that is given: in place, or from the variable or the file that it names.
func (r *reading) private(given mapping, keys ...string) (string, error) {
	var present []string
	for _, key := range keys {
		if given[key] != nil {
			present = append(present, key)
		}
	}
	if len(present) != 1 {
		return "", fmt.Errorf("give exactly one of %s", strings.Join(keys, ", "))
	}
	key, value := present[0], given[present[0]].Value
	switch {
	case strings.HasSuffix(key, "_env"):
		name := value
		if value = os.Getenv(name); value == "" && variablePattern.MatchString(name) {
			return "", fmt.Errorf("the environment variable %s is empty or not set", name)
		} else if value == "" {
			return "", fmt.Errorf("%s must be the name of an environment variable that is set", key)
		}
	case strings.HasSuffix(key, "_file"):
		text, err := r.beside(value)
		if err != nil {
			return "", fmt.Errorf("reading the file that %s names: %w", key, err)
		}
		value = strings.TrimPrefix(text, "\ufeff")
	}
	return strings.TrimSpace(value), nil
}

func checkURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || strings.Contains(address, " ") {
		return errors.New("its URL must be of the form https://HOST/PATH or http://HOST/PATH")
	}
	return nil
}

func signingKeys(secrets string) ([][]byte, error) {
	var keys [][]byte
	for secret := range strings.FieldsSeq(secrets) {
		encoded, marked := strings.CutPrefix(secret, secretPrefix)
		key, err := base64.StdEncoding.DecodeString(encoded)
		if !marked || err != nil || len(key) < minSecretBytes || len(key) > maxSecretBytes {
			keys = nil
			break
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, fmt.Errorf("its secret must be %s and then %d to %d random bytes in base64; make one with: echo \"%[1]s$(openssl rand -base64 32)\"",
			secretPrefix, minSecretBytes, maxSecretBytes)
	}
	return keys, nil
}
