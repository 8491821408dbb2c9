package library_test

import (
	"crypto/rand"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func TestOddSessions(t *testing.T) {
	f := newFixture(t)
	f.dir = t.TempDir()
	f.Library = f.another()
	cases, err := homes.Odd(f.dir, 1)
	require.NoError(t, err)
	assert.Len(t, f.search(""), len(cases))
	for _, c := range cases {
		found := f.search(c.Search)
		require.Len(t, found, 1, c.Case)
		s := found[0]
		assert.Equal(t, []any{c.ID, c.Title, c.Turns, false}, []any{s.ID, s.Title, s.Turns, library.Live(s.Status)}, c.Case)
		if c.Project != "" {
			assert.Equal(t, c.Project, s.Project, c.Case)
		}
	}
}

func TestSearch(t *testing.T) {
	f := newFixture(t)
	auth := f.add(homes.Workspace{Name: "Auth middleware", Cwd: "/src/gateway", Repository: "acme/edge", Branch: "fix/tokens"},
		"See internal/home/log.go and foo-bar, then call parse_config. Le Café de la Straße 🎉")
	other := f.add(homes.Workspace{Name: "Ünïcode", Cwd: "/src/shop", Repository: "acme/shop", Branch: "main"},
		"foo and bar, home and log. 下周讨论API发布计划。データベースを移行する. ПРИВЕТ")
	f.write(auth, "plan.md", "- [ ] rotate the zeppelin")
	f.write(other, "checkpoints/001-first.md", "<overview>quokka</overview>")
	f.hold(other)
	require.NoError(t, f.Mark(t.Context(), protocol.MarkArgs{Session: auth.ID, Pinned: new(true), Tags: &[]string{"#On call"}}))

	const a, b = "Auth middleware", "Ünïcode"
	for typed, want := range map[string][]string{
		"MIDDLE": {a}, "athmdl": {a}, "unicode": {b}, "gateway": {a}, "edge": {a}, "fix/tokens": {a}, auth.ID[:6]: {a},
		"zepp": {a}, "quokka": {b}, "ze": {a}, "gateway zeppelin parse": {a}, "gateway quokka": nil, "eppelin": nil,
		"cafe": {a}, "CAFE\u0301": {a}, "strasse": {a}, "привет": {b}, "🎉": {a},
		"发布": {b}, "api发布": {b}, "计": {b}, "发计": nil, "ベース": {b}, "移行": {b},
		`foo-bar"`: {a}, "foo bar": {b, a}, "home/log.go": {a}, "parse_conf": {a}, "config": {a}, "NEAR(foo": nil, "*": nil,
		"repo:shop": {b}, "branch:fix": {a}, "tag:on-call": {a}, "tag:on": nil, "repo:": {a, b},
		"is:pinned": {a}, "is:live": {b}, "is:plan": {a}, "is:idle foo": {a},
	} {
		assert.Equal(t, want, titles(f.search(typed)), typed)
	}
}

func TestSearchRanksNamesThenWholeWords(t *testing.T) {
	f := newFixture(t)
	f.add(homes.Workspace{Name: "Retry policy"}, "nothing")
	f.add(homes.Workspace{Name: "Word"}, "we retry it")
	f.add(homes.Workspace{Name: "Prefix"}, "retrying")
	f.add(homes.Workspace{Name: "Rest try"}, "nothing")
	assert.Equal(t, []string{"Retry policy", "Word", "Prefix", "Rest try"}, titles(f.search("retry")))
}

func TestAMatchHasASnippetAndOpensAtItsTurn(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Long"}, "first")
	filler := strings.Repeat("some filler ", 500)
	for range 20 {
		s.Turn("other", filler)
	}
	s.Turn("the wanted turn", filler+"a rare\nKestrel flew "+filler).Turn("last", "kestrels")
	require.NoError(t, s.Save(f.dir))

	assert.Contains(t, f.search("filler kestrel")[0].Match.Snippet, "Kestrel", "the rarer word is shown")
	match := f.search("kestrel")[0].Match
	require.Len(t, match.Snippet, 3)
	assert.Regexp(t, `^….{10,40} a rare $`, match.Snippet[0])
	assert.Equal(t, "Kestrel", match.Snippet[1])
	assert.Regexp(t, `^ flew .{100,200}…$`, match.Snippet[2])

	session, err := f.Home().Open(s.ID)
	require.NoError(t, err)
	defer session.Close()
	log, err := session.OpenLog()
	require.NoError(t, err)
	defer log.Close()
	place, err := transcript.ParsePlace(match.From)
	require.NoError(t, err)
	page, err := log.From(place, 1)
	require.NoError(t, err)
	assert.Equal(t, "the wanted turn", page.Items[0].Text)
}

func TestAnythingTypedIsASearchAndFindsItself(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Any"}, "first")
	f.search("")
	index, err := os.Stat(f.IndexPath())
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		typed := "w" + rapid.StringN(0, 12, -1).Draw(t, "joined")
		f.search(typed + " " + rapid.String().Draw(t, "more"))
		require.NoError(t, s.Turn("question", typed).Save(f.dir))
		found := f.search(typed)
		// A term without a letter or a digit is looked for in names alone.
		if !strings.ContainsFunc(typed, func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) }) {
			require.Len(t, found, 1, "%q", typed)
		}
	})
	now, err := os.Stat(f.IndexPath())
	require.NoError(t, err)
	assert.True(t, os.SameFile(index, now), "no search was taken for damage")
}

func TestOrdersGroupsAndWindows(t *testing.T) {
	f := newFixture(t)
	b := f.add(homes.Workspace{Name: "beta", Cwd: "/src/two", Repository: "acme/two"}, "x")
	c := f.add(homes.Workspace{Name: "Gamma", Cwd: "/tmp/one"}, "x")
	f.add(homes.Workspace{Name: "Álpha", Cwd: "/src/two", Repository: "acme/two"}, "x")
	require.NoError(t, b.Turn("edit", "x", homes.Tool{Name: "edit", Arguments: homes.Data{"path": "a.go"}}).Save(f.dir))
	f.write(c, "checkpoints/001-a.md", "text")
	for sort, want := range map[protocol.Sort]string{
		"": "Álpha Gamma beta", protocol.SortName: "Álpha beta Gamma", protocol.SortMessages: "beta Álpha Gamma",
		protocol.SortFiles: "beta Álpha Gamma", protocol.SortCheckpoints: "Gamma Álpha beta", protocol.SortProject: "Gamma Álpha beta",
	} {
		assert.Equal(t, strings.Fields(want), titles(f.list(library.Query{Sort: sort}).Sessions), sort)
	}

	grouped := f.list(library.Query{Grouped: true, Offset: 1, Limit: 1})
	assert.Equal(t, []string{"beta"}, titles(grouped.Sessions))
	assert.Equal(t, 3, grouped.Total)
	assert.Equal(t, []protocol.Group{{Name: "acme/two", Count: 2}, {Name: "one", Count: 1}}, grouped.Groups)

	assert.Equal(t, []string{"Gamma"}, titles(f.list(library.Query{Project: "one"}).Sessions))
	assert.Equal(t, []string{"Álpha"}, titles(f.list(library.Query{Exclude: []*regexp.Regexp{regexp.MustCompile("^/tmp/|^beta")}}).Sessions))
	projects, err := f.Projects(t.Context(), library.Query{Project: "one"})
	require.NoError(t, err)
	assert.Equal(t, []protocol.Group{{Name: "two", Count: 2}, {Name: "one", Count: 1}}, projects)

	require.NoError(t, f.Mark(t.Context(), protocol.MarkArgs{Session: b.ID, Pinned: new(true)}))
	assert.Equal(t, "beta", f.search("")[0].Title)
	assert.Equal(t, "Álpha", f.list(library.Query{IgnorePins: true}).Sessions[0].Title)
}

func TestWordsInQuotesMatchOnlyTogether(t *testing.T) {
	f := newFixture(t)
	f.add(homes.Workspace{Name: "Together"}, "First the webhook failed. We then Retry\nthe wébhook twice.")
	f.add(homes.Workspace{Name: "Apart"}, "The webhook needs a retry, or retry the webhooks")
	f.add(homes.Workspace{Name: "Retry the webhook"}, "nothing")
	for typed, want := range map[string][]string{
		`"retry the webhook"`: {"Retry the webhook", "Together"}, `“retry the webhook” twice`: {"Together"},
		`"webhook retry"`: nil, `"webhook needs`: {"Apart"}, `"needs" "a retry"`: {"Apart"},
	} {
		assert.Equal(t, want, titles(f.search(typed)), typed)
	}
	f.add(homes.Workspace{Name: "Hot"}, "It boils at 100 ℃.")
	assert.Equal(t, []string{"Hot"}, titles(f.search(`"100 ℃"`)))
	for range 100 {
		text := "one of many"
		for range 100 {
			text += " " + rand.Text()
		}
		f.add(homes.Workspace{Name: "Many"}, text)
	}
	assert.Len(t, f.search(`"of many"`), 100)
	assert.Equal(t, "Retry the wébhook", f.search(`"retry the webhook" twice`)[0].Match.Snippet[1])
}

func TestAnyPhraseFindsItself(t *testing.T) {
	f := newFixture(t)
	word := rapid.StringOfN(rapid.RuneFrom([]rune("abAB1éÉßİяЯ回ｶ½℃ŀ")), 1, 60, -1)
	gap := rapid.SampledFrom([]string{" ", "\n", ", ", " — ", "\u00a0", "… ("})
	s := f.add(homes.Workspace{Name: "Any"}, "first")
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 2, 4).Draw(t, "words")
		require.NoError(t, s.Turn("question", "So: "+strings.Join(words, gap.Draw(t, "gap"))+".").Save(f.dir))
		require.Len(t, f.search(`"`+strings.Join(words, " ")+`"`), 1)
	})
}

func TestEveryWindowIsPartOfTheWholeList(t *testing.T) {
	f := newFixture(t)
	for range 60 {
		f.add(homes.Workspace{Name: rand.Text()}, "x")
	}
	all := titles(f.list(library.Query{Sort: protocol.SortName}).Sessions)
	rapid.Check(t, func(t *rapid.T) {
		q := protocol.Query{Sort: protocol.SortName, Offset: rapid.IntRange(0, 20).Draw(t, "offset"), Limit: rapid.IntRange(1, 8).Draw(t, "limit")}
		require.Equal(t, all[q.Offset:][:q.Limit], titles(f.list(library.Query{Query: q}).Sessions))
	})
}
