package export

import "io"

// messages writes the events topic's own messages, one a line.
type messages struct {
	out   io.Writer
	lines []byte
}

func newMessages(out io.Writer, _ *Report) encoder { return &messages{out: out} }

func (m *messages) write(s *selection) error {
	summary := s.Summary
	summary.Events, m.lines = []string{}, m.lines[:0]
	for _, e := range s.whole() {
		summary.Events = append(summary.Events, e.ID)
		m.lines = append(e.AppendJSON(m.lines), '\n')
	}
	m.lines = append(summary.AppendJSON(m.lines), '\n')
	_, err := m.out.Write(m.lines)
	return err
}

func (*messages) finish() error { return nil }

func (*messages) abort() {}
