package library

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
)

// order returns how a query sorts. Sessions that are otherwise equal go newest first.
func order(q Query, s *search) (func(a, b result) int, error) {
	var first func(a, b result) int
	switch q.Sort {
	case "":
		first = func(a, b result) int { return b.score - a.score }
	case protocol.SortUpdated:
		first = func(_, _ result) int { return 0 }
	case protocol.SortMessages:
		first = func(a, b result) int { return b.turns - a.turns }
	case protocol.SortCheckpoints:
		first = func(a, b result) int { return b.checkpoints - a.checkpoints }
	case protocol.SortFiles:
		first = func(a, b result) int { return b.files - a.files }
	case protocol.SortProject:
		first = func(a, b result) int { return compareFolded(a.project, b.project) }
	case protocol.SortName:
		first = func(a, b result) int { return compareFolded(a.title, b.title) }
	default:
		return nil, protocol.Errorf(protocol.CodeInvalid, "%q is not an order. Use updated, messages, checkpoints, files, project or name.", q.Sort)
	}
	pins := !q.IgnorePins && (q.Sort != "" || len(s.terms) == 0)
	return func(a, b result) int {
		if pins && a.pinned != b.pinned {
			if a.pinned {
				return -1
			}
			return 1
		}
		if c := cmp.Or(first(a, b), cmp.Compare(b.updated, a.updated)); c != 0 {
			return c
		}
		return strings.Compare(a.id, b.id)
	}, nil
}

// compareFolded folds no more of two names than it takes to tell them apart.
func compareFolded(a, b string) int {
	var bufferA, bufferB [64]byte
	for a != "" && b != "" {
		runeA, sizeA := utf8.DecodeRuneInString(a)
		runeB, sizeB := utf8.DecodeRuneInString(b)
		if runeA != runeB {
			if c := bytes.Compare(appendFolded(bufferA[:0], runeA), appendFolded(bufferB[:0], runeB)); c != 0 {
				return c
			}
		}
		a, b = a[sizeA:], b[sizeB:]
	}
	return len(a) - len(b)
}

// group moves each repository's sessions together, behind the first of them.
func group(results []result) []protocol.Group {
	var groups []protocol.Group
	members := map[string][]result{}
	for _, r := range results {
		name := cmp.Or(r.repository, r.project)
		if members[name] == nil {
			groups = append(groups, protocol.Group{Name: name})
		}
		members[name] = append(members[name], r)
	}
	for i, g := range groups {
		groups[i].Count = len(members[g.Name])
		results = results[copy(results, members[g.Name]):]
	}
	return groups
}

// sortFirst puts the n least of all at its front, in order. A list shows a few sessions of very many.
func sortFirst[T any](all []T, n int, compare func(a, b T) int) {
	kept := len(all)
	if 0 < n && n < kept/4 {
		kept = n
		slices.SortFunc(all[:n], compare)
		for i := n; i < len(all); i++ {
			if compare(all[i], all[n-1]) >= 0 {
				continue
			}
			all[kept], all[i] = all[i], all[kept]
			if kept++; kept == 2*n {
				slices.SortFunc(all[:kept], compare)
				kept = n
			}
		}
	}
	slices.SortFunc(all[:kept], compare)
}
