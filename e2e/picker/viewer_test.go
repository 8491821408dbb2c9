package picker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
)

func (d *desk) long(turns int) *homes.Session {
	s, err := homes.Long(d.CopilotHome, turns, 1)
	require.NoError(d.t, err)
	return s
}

func TestTheViewerReachesEveryTurnInBothDirections(t *testing.T) {
	d := newDesk(t)
	d.long(90)
	p := d.open()
	p.Type("v")
	p.Await(homes.LastAnswer, " end ")
	p.Type("g")
	p.Await("❯ turn1 ", " start ")
	for n := 1; n < 85; n++ {
		p.Type("]")
		p.matches(fmt.Sprintf(`╮\n│ ❯ turn%d `, n))
	}
	for n := 83; n > 0; n-- {
		p.Type("[")
		p.matches(fmt.Sprintf(`╮\n│ ❯ turn%d `, n))
	}
	eventually(t, func() bool {
		p.Type(" ")
		return strings.Contains(p.Screen(), homes.LastAnswer)
	})
	p.Type("q")
	p.selects("A long session")
}

func TestTheViewerOpensAtTheMatchAndSearchesWithin(t *testing.T) {
	d := newDesk(t)
	d.long(400)
	p := d.open()
	p.Type("/turn200", console.Enter)
	p.matches(`▌  turn200 `)
	p.Type("v")
	p.Await("❯ turn200 ")
	p.Type("/TURN377", console.Enter)
	p.Await("❯ turn377 ")
	p.Type("/turn33", console.Enter)
	p.Await("❯ turn33 ", "other end")
	p.Type("n")
	p.Await("❯ turn330 ")
	p.Type("N")
	p.Await("❯ turn33 ")
	p.Type("/no such words", console.Enter)
	p.Await("No match")
}

func TestSearchingWithinALargeLog(t *testing.T) {
	d := newDesk(t)
	s := d.session(homes.Workspace{Name: "Large"})
	for n := range 900 {
		answer := "nothing"
		if n%300 == 100 {
			answer = fmt.Sprintf(`The "Rare Bird" %[1]d. РЕДКАЯ Птица %[1]d. 珍鸟 %[1]d.`, n)
		}
		s.Turn("go on", answer, homes.Shell("make", strings.Repeat("output ", 6000)))
	}
	d.save(s)
	p := d.open()
	p.Type("v")
	p.Await("q back")
	for typed, shown := range map[string]string{`the "rare bird"`: `"Rare Bird" `, "редкая пТИЦА": "РЕДКАЯ Птица ", "珍鸟": "珍鸟 "} {
		p.Type("G")
		p.Await(" end ")
		p.Type("/" + typed)
		for _, step := range [][2]string{{console.Enter, "700"}, {"N", "400"}, {"N", "100"}, {"N", "700"}, {"n", "100"}, {"n", "400"}} {
			p.Type(step[0])
			p.Await(shown + step[1])
		}
	}
}

func TestTheViewerFollowsASessionAndShowsToolOutput(t *testing.T) {
	d := newDesk(t)
	s := d.add("Growing")
	p := d.open()
	p.Type("v")
	p.Await("q back", "answer1")
	d.save(s.Turn("test it", strings.Repeat("filler\n\n", 50)+"All pass.", homes.Shell("go vet", "nothing to report")))
	p.Await("All pass.")
	p.Type("g")
	require.NotContains(t, p.Await("go vet"), "nothing to report")
	p.Type("o")
	p.Await("nothing to report")
}
