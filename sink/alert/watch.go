package alert

import "maps"

// watcher notices edits by reading the files again by their paths. Unlike notifications or modification times, that
// holds however a file is changed: in place, by renaming another over it, or by turning a link, as Kubernetes does.
type watcher struct {
	path string
	// judged is what the last attempt read, good or bad, and seen is what the last look found.
	judged, seen sources
}

// look returns the new File, or why it cannot be used, once for each edit. Otherwise it returns neither. An edit counts
// when two looks in a row agree, since half of a file that is being written can be a good file with fewer queries.
func (w *watcher) look() (*File, error) {
	now := make(sources, len(w.judged))
	for path := range w.judged {
		now[path] = readSource(path)
	}
	settled := maps.Equal(now, w.seen)
	w.seen = now
	if !settled || maps.Equal(now, w.judged) {
		return nil, nil
	}
	attempt := reading{w.path, sources{}}
	file, err := attempt.file()
	if attempt.sources[w.path] != now[w.path] {
		return nil, nil // It is being written again.
	}
	w.judged = attempt.sources
	return file, err
}
