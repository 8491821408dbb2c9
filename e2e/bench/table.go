package main

import (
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
	peers  []peerFigure
}

type peerFigure struct {
	name   string
	figure float64
}

func (r row) missed() bool { return r.target > 0 && r.figure > r.target }

func (r row) format(figure float64) string {
	if figure < 10 {
		return fmt.Sprintf("%.1f %s", figure, r.unit)
	}
	return fmt.Sprintf("%.0f %s", figure, r.unit)
}

type table struct{ rows []row }

func (t *table) report(r row) { t.rows = append(t.rows, r) }

func (t *table) missed() bool { return slices.ContainsFunc(t.rows, row.missed) }

func (t *table) print(w io.Writer) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "WORK\tHANGAR\tTARGET\tRESULT\tPEERS")
	for _, r := range t.rows {
		target, result := r.format(r.target), "met"
		if r.missed() {
			result = "MISSED"
		} else if r.target == 0 {
			target, result = "", ""
		}
		var peers []string
		for _, peer := range r.peers {
			peers = append(peers, fmt.Sprintf("%s %s (%.1fx)", peer.name, r.format(peer.figure), peer.figure/r.figure))
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\n", r.name, r.format(r.figure), target, result, strings.Join(peers, ", "))
	}
	columns.Flush()
}
