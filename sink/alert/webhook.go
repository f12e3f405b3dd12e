package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	// requestTimeout covers connecting and the whole answer.
	requestTimeout = 15 * time.Second
	// maxRetryAfter bounds the wait that a receiver can ask for.
	maxRetryAfter = time.Hour
	// maxAnswerBytes of an answer are read, so that its connection can be used again.
	maxAnswerBytes = 64 << 10
	// recordEvery is how long a webhook sends before it has its progress recorded, and so bounds what a crash repeats.
	recordEvery = time.Second
)

// webhook posts alerts one at a time, as the Standard Webhooks specification describes.
type webhook struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

func newWebhook(e endpoint) (*webhook, error) {
	keys, err := signingKeys(e.secrets)
	if err != nil {
		return nil, err
	}
	w := &webhook{url: e.url, client: &http.Client{
		Timeout: requestTimeout,
		// Following would hand a signed alert to an address that the file does not name, or turn it into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for _, key := range keys {
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		w.signers = append(w.signers, signer)
	}
	return w, nil
}

func (w *webhook) send(ctx context.Context, letters []letter) (sent int, _ error) {
	for start := time.Now(); sent < len(letters) && time.Since(start) < recordEvery; sent++ {
		if err := w.post(ctx, &letters[sent]); err != nil {
			return sent, err
		}
	}
	return sent, nil
}

func (w *webhook) post(ctx context.Context, l *letter) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(l.body))
	if err != nil {
		return w.withoutAddress(err)
	}
	now := time.Now()
	signatures := make([]string, len(w.signers))
	for i, signer := range w.signers {
		if signatures[i], err = signer.Sign(l.id, now, l.body); err != nil {
			return err
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "bioevents")
	request.Header.Set(standardwebhooks.HeaderWebhookID, l.id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	response, err := w.client.Do(request)
	if err != nil {
		return w.withoutAddress(err)
	}
	// The status alone decides.
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	_ = response.Body.Close()
	return verdict(response, now)
}

// verdict quotes nothing that the receiver wrote, which may repeat the URL.
func verdict(response *http.Response, now time.Time) error {
	status := response.StatusCode
	answer := strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	switch {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return fmt.Errorf("%s, and redirects are not followed: give the webhook its final URL", answer)
	case status == http.StatusGone:
		return fmt.Errorf("%s: %w", answer, errGone)
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%s: %w", answer, errRefused)
	}
	return &busyError{answer, retryAfter(response.Header.Get("Retry-After"), now)}
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(date.Sub(now), maxRetryAfter)
	}
	return 0
}

// withoutAddress keeps an error's cause. Many receivers have their token in the URL, and some in its host's name.
func (w *webhook) withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	// net/http quotes whatever it cannot parse of an answer, such as a Location that repeats the URL.
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	if address, err := url.Parse(w.url); err == nil {
		cause = strings.ReplaceAll(cause, address.Hostname(), "HOST")
	}
	return errors.New(cause)
}
