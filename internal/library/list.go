package library

import (
	"cmp"
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/protocol"
)

// promptDescriptions is how many sessions a caller that is not to be kept waiting describes itself.
const promptDescriptions = 128

// affordableSessions is how many sessions can be looked at in about a tenth of a second.
const affordableSessions = 25_000

// Freshness is how much a list may cost to be up to date.
type Freshness int

// The kinds of freshness.
const (
	// Prompt looks for change on disk and takes in a moment's worth of it. The rest is indexed in the
	// background, and Listing.Indexing counts it.
	Prompt Freshness = iota
	// Complete waits until the answer is final.
	Complete
	// Known answers from the index alone, fast enough for each keystroke. Use it while a Watch runs.
	Known
	// Affordable is Prompt, or Known in a home too large to look through for each list. Use it while a Watch runs.
	Affordable
	// Glimpse is the quickest that shows anything, for a first frame. It may be out of date or incomplete.
	Glimpse
)

// Query selects a window of sessions. A Limit of 0 means all.
type Query struct {
	protocol.Query
	Freshness Freshness
	// Exclude hides the sessions whose directory, title or id matches.
	Exclude []*regexp.Regexp
	// Project, if set, keeps only the sessions with that Summary.Project.
	Project string
	// Around, if it is the id of a selected session, centres the window on that session in place of Offset.
	Around string
	// IgnorePins leaves pinned sessions in their place. Otherwise they come first, except in a ranked search.
	IgnorePins bool
	// Statuses overrides the status of sessions that the caller runs itself.
	Statuses map[string]protocol.Status
}

func (q *Query) status(e *entry) protocol.Status {
	if status, ok := q.Statuses[e.id]; ok {
		return status
	}
	return e.status()
}

// reach is how many of all results have to be in order for the window to be known.
func (q *Query) reach(all int) int {
	if q.Limit <= 0 || q.Grouped || q.Around != "" {
		return all
	}
	return min(max(q.Offset, 0), all) + min(q.Limit, all)
}

// start is the index of the first result in the window.
func (q *Query) start(results []result) int {
	offset := q.Offset
	if q.Around != "" {
		if at := slices.IndexFunc(results, func(r result) bool { return r.id == q.Around }); at >= 0 {
			offset = at - q.Limit/2
		}
	}
	return min(max(offset, 0), len(results))
}

// result is a session that a query selected.
type result struct {
	*entry
	score int
	doc   int64
}

// List returns the sessions that a query selects.
func (l *Library) List(ctx context.Context, q Query) (listing protocol.Listing, err error) {
	s, err := parseSearch(q.Search)
	if err != nil {
		return listing, err
	}
	compare, err := order(q, s)
	if err != nil {
		return listing, err
	}
	err = l.withPass(ctx, func(p *pass) error {
		// The newest sessions can be chosen before any log is read, and then only theirs need be.
		windowOnly := q.Freshness == Complete && q.Limit > 0 && q.IgnorePins && q.Search == "" && cmp.Or(q.Sort, protocol.SortUpdated) == protocol.SortUpdated
		results, err := l.selectAll(ctx, p, q, s, windowOnly)
		if err != nil {
			return err
		}
		sortFirst(results, q.reach(len(results)), compare)
		listing = protocol.Listing{Total: len(results)}
		if q.Grouped {
			listing.Groups = group(results)
		}
		listing.Offset = q.start(results)
		results = results[listing.Offset:]
		if q.Limit > 0 {
			results = results[:min(q.Limit, len(results))]
		}
		if windowOnly {
			results, err = p.complete(ctx, results)
		} else {
			listing.Indexing = p.backlog()
		}
		if err != nil {
			return err
		}
		listing.Sessions = make([]protocol.Summary, len(results))
		return inParallel(ctx, p.workers, len(results), func(i int) (err error) {
			listing.Sessions[i] = results[i].summary(q.status(results[i].entry))
			if len(s.terms) > 0 {
				listing.Sessions[i].Match, err = s.match(ctx, p.index, results[i])
			}
			return err
		})
	})
	return listing, err
}

// Projects counts the sessions of each project that a query selects, whatever its Project and window.
// The largest comes first. Sessions without a project are left out.
func (l *Library) Projects(ctx context.Context, q Query) (projects []protocol.Group, err error) {
	s, err := parseSearch(q.Search)
	if err != nil {
		return nil, err
	}
	q.Project = ""
	counts := map[string]int{}
	err = l.withPass(ctx, func(p *pass) error {
		results, err := l.selectAll(ctx, p, q, s, false)
		for _, r := range results {
			counts[r.project]++
		}
		return err
	})
	delete(counts, "")
	for name, count := range counts {
		projects = append(projects, protocol.Group{Name: name, Count: count})
	}
	slices.SortFunc(projects, func(a, b protocol.Group) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return projects, err
}

// selectAll freshens the index, and returns all that a query selects, in no order.
func (l *Library) selectAll(ctx context.Context, p *pass, q Query, s *search, windowOnly bool) ([]result, error) {
	var entries []*entry
	var asOf int64
	var early sync.WaitGroup
	// Mostly nothing has changed, so words are looked up while the files are looked at. A phrase costs too much to risk.
	if len(s.terms) > 0 && !slices.ContainsFunc(s.terms, func(t term) bool { return t.phrase }) {
		early.Go(func() { entries, asOf, _ = p.listed(ctx, s) }) // After a failure it is tried again below.
	}
	err := l.freshen(ctx, p, q.Freshness, windowOnly)
	if early.Wait(); err == nil && (entries == nil || asOf != p.lastWrite()) {
		entries, _, err = p.listed(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	results := make([]result, len(entries))
	err = p.each(ctx, len(entries), func(i int) { results[i] = q.judge(s, entries[i]) })
	return slices.DeleteFunc(results, func(r result) bool { return r.entry == nil }), err
}

// judge returns the zero result for a session that the query does not select.
func (q *Query) judge(s *search, e *entry) result {
	refuses := func(f filter) bool { return !f.passes(e, q.status) }
	if q.Project != "" && e.project != q.Project || slices.ContainsFunc(s.filters, refuses) {
		return result{}
	}
	r := result{entry: e}
	if len(s.terms) > 0 {
		if r.score, r.doc = s.rank(e); r.score == 0 {
			return result{}
		}
	}
	for _, re := range q.Exclude {
		if re.MatchString(e.cwd) || re.MatchString(e.title) || re.MatchString(e.id) {
			return result{}
		}
	}
	return r
}

// listed returns the entries that are not drafts, and looks up the search's terms as of the same moment:
// a session that grows meanwhile has its last document replaced, and would not be found.
func (ix *index) listed(ctx context.Context, s *search) (entries []*entry, asOf int64, err error) {
	all := func() { entries, asOf = ix.where(func(e *entry) bool { return !e.draft }), ix.lastWrite() }
	if len(s.terms) == 0 {
		all()
		return entries, asOf, nil
	}
	if err := ix.view(ctx, func(tx *sql.Tx) error { all(); return s.lookUp(ctx, tx) }); err != nil {
		return nil, 0, err
	}
	return entries, asOf, nil
}
