package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// row is one line of the results. In every row, less is better.
type row struct {
	name   string
	unit   string // such as ms, KB or MB
	figure float64
	// target is the most that figure may be. Zero means that the row has none.
	target float64
	// against is the best peer's figure on the machine for which the target was set.
	against float64
	peers   []peerFigure
}

type peerFigure struct {
	name   string
	figure float64
}

// lead returns how many times better than the best peer Hangar is, and has to be. It reports false without a peer.
func (r row) lead() (got, want float64, ok bool) {
	if len(r.peers) == 0 || r.against == 0 {
		return 0, 0, false
	}
	best := slices.MinFunc(r.peers, func(a, b peerFigure) int { return cmp.Compare(a.figure, b.figure) })
	return best.figure / r.figure, r.against / r.target, true
}

// missed goes by the lead where there is one, since times drift from one machine, and one hour, to the next.
func (r row) missed() bool {
	if got, want, ok := r.lead(); ok {
		return got < want
	}
	return r.target > 0 && r.figure > r.target
}

func (r row) format(figure float64) string {
	if figure < 10 {
		return fmt.Sprintf("%.1f %s", figure, r.unit)
	}
	return fmt.Sprintf("%.0f %s", figure, r.unit)
}

// growth is the cost of some work on an input, and on one of a tenth the size.
type growth struct {
	input        string
	large, tenth cost
}

// missed goes by CPU time and memory, which unlike wall time need no median. Ten times the input may cost 15 times
// as much. The floors keep a figure that is mostly noise, such as a few of /proc's 10 ms ticks, from being a base.
func (g growth) missed() bool {
	const allowed, floorCPU, floorMegabytes = 15, 50, 20
	return g.large.cpu > allowed*max(g.tenth.cpu, floorCPU) || g.large.memory > allowed*max(g.tenth.memory, floorMegabytes)
}

type table struct {
	rows    []row
	growths []growth
}

func (t *table) report(r row) { t.rows = append(t.rows, r) }

func (t *table) missed() bool {
	return slices.ContainsFunc(t.rows, row.missed) || slices.ContainsFunc(t.growths, growth.missed)
}

func (t *table) print(w io.Writer) {
	if len(t.rows) > 0 {
		t.printRows(w)
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, g := range t.growths {
		if i == 0 || g.input != t.growths[i-1].input {
			fmt.Fprintf(columns, "\n%s (and a tenth)\tWALL ms\tCPU ms\tPEAK MB\tGROWTH\n", g.input)
		}
		result := "met"
		if g.missed() {
			result = "MISSED"
		}
		fmt.Fprintf(columns, "%s\t%.0f (%.0f)\t%.0f (%.0f)\t%.0f (%.0f)\t%s\n", g.large.work,
			g.large.wall, g.tenth.wall, g.large.cpu, g.tenth.cpu, g.large.memory, g.tenth.memory, result)
	}
	columns.Flush()
}

func (t *table) printRows(w io.Writer) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "WORK\tHANGAR\tTARGET\tLEAD\tRESULT\tPEERS")
	for _, r := range t.rows {
		target, result := r.format(r.target), "met"
		if r.missed() {
			result = "MISSED"
		} else if r.target == 0 {
			target, result = "", ""
		}
		var lead string
		if got, want, ok := r.lead(); ok {
			lead = fmt.Sprintf("%.1fx of %.1fx", got, want)
		}
		var peers []string
		for _, peer := range r.peers {
			peers = append(peers, peer.name+" "+r.format(peer.figure))
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\n", r.name, r.format(r.figure), target, lead, result, strings.Join(peers, ", "))
	}
	columns.Flush()
}
