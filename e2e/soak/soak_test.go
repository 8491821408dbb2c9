//go:build linux

package soak

import (
	"flag"
	"regexp"
	"testing"

	"github.com/hangar-project/hangar/e2e/rig"
)

// The defaults are the short form.
var (
	seed     = flag.Uint64("seed", 1, "seed of the faults and the prompts")
	sockets  = flag.Int("sockets", 60, "how many socket faults")
	kills    = flag.Int("kills", 3, "how many processes to kill")
	outages  = flag.Int("outages", 1, "how often each other fault comes")
	losses   = flag.Int("losses", 0, "how often the worker dies with its disk")
	only     = flag.String("only", "", "a pattern for the names of the faults")
	patience = flag.Duration("patience", rig.Patience, "how long a round may take")
	hangar   = flag.String("hangar", "", "the worker's program, such as one without a protection")
)

func TestNothingIsLostUnderFaults(t *testing.T) {
	t.Parallel()
	Run(t, Options{
		Seed: *seed, Sockets: *sockets, Kills: *kills, Outages: *outages, Losses: *losses,
		Only: regexp.MustCompile(*only), Patience: *patience, Hangar: *hangar,
	})
}
