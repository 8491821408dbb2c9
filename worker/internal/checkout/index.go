package checkout

import (
	"slices"
	"strings"
)

// index is a directory's paths, ready to search. It never changes.
type index struct {
	entries []entry
	partial bool
}

type entry struct {
	path, lower string
	// name is where the last part of lower starts.
	name int32
	// letters has a bit for each kind of byte in lower, which rules most paths out at once.
	letters uint64
}

func lettersOf(text string) (bits uint64) {
	for i := range len(text) {
		bits |= 1 << (text[i] % 64)
	}
	return bits
}

// newIndex takes files and folders, and adds the folders that lead to them.
func newIndex(paths []string, partial bool) *index {
	x := &index{entries: make([]entry, 0, len(paths)+len(paths)/8), partial: partial}
	folders := map[string]bool{}
	for _, path := range paths {
		for ; path != "" && !folders[path]; path = path[:nameAt(path)] {
			if strings.HasSuffix(path, "/") {
				folders[path] = true
			}
			lower := strings.ToLower(path)
			x.entries = append(x.entries, entry{path: path, lower: lower, name: int32(nameAt(lower)), letters: lettersOf(lower)}) //nolint:gosec // A path is short.
		}
	}
	return x
}

func nameAt(path string) int { return strings.LastIndexByte(path[:len(path)-1], '/') + 1 }

// search returns the best matches: by how they match, then the shortest.
func (x *index) search(query string, limit int) []string {
	type match struct {
		rank int
		path string
	}
	query = strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(query, `\`, "/")), "./")
	letters := lettersOf(query)
	best := make([]match, 0, limit+1)
	for i := range x.entries {
		e := &x.entries[i]
		if e.letters&letters != letters {
			continue
		}
		grade, ok := e.grade(query)
		m := match{rank: grade<<16 + len(e.path), path: e.path}
		if !ok || len(best) == limit && m.rank >= best[limit-1].rank {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, m.rank+1, func(m match, rank int) int { return m.rank - rank })
		best = slices.Insert(best, at, m)
		best = best[:min(len(best), limit)]
	}
	paths := make([]string, len(best))
	for i, m := range best {
		paths[i] = m.path
	}
	return paths
}

// grade says how well a path matches. Lower is better.
func (e *entry) grade(query string) (grade int, ok bool) {
	name := e.lower[e.name:]
	switch {
	case e.lower == query, strings.HasPrefix(e.lower, query) && len(query) >= int(e.name): // directly inside the folder typed so far
		return 0, true
	case !scattered(e.lower, query):
		return 0, false
	case strings.HasPrefix(name, query):
		return 1, true
	case strings.Contains(name, query):
		return 2, true
	case strings.Contains(e.lower, query):
		return 3, true
	case scattered(name, query):
		return 4, true
	default:
		return 5, true
	}
}

// scattered reports whether text has the query's bytes in order.
func scattered(text, query string) bool {
	for i := range len(query) {
		at := strings.IndexByte(text, query[i])
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}
