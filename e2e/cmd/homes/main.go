// Homes writes a synthetic Copilot home.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"

	"github.com/hangar-project/hangar/e2e/homes"
)

const usage = `usage: homes [-seed N] KIND DIR [SIZE]

  bulk DIR SESSIONS    ten turns each; session N alone holds the word needleN
  long DIR TURNS       one long session
  huge DIR MEGABYTES   one very long session
  odd  DIR             damaged and unusual sessions; prints the right values as JSON`

func main() {
	seed := flag.Uint64("seed", 1, "what the text and the ids are drawn from")
	flag.Parse()
	if err := run(flag.Arg(0), flag.Arg(1), flag.Arg(2), *seed); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(kind, dir, sizeText string, seed uint64) (err error) {
	size, _ := strconv.Atoi(sizeText)
	switch {
	case kind == "bulk" && size > 0:
		_, err = homes.Bulk(dir, size, seed)
	case kind == "long" && size > 0:
		_, err = homes.Long(dir, size, seed)
	case kind == "huge" && size > 0:
		_, err = homes.Huge(dir, size, seed)
	case kind == "odd" && dir != "":
		var cases []homes.Case
		if cases, err = homes.Odd(dir, seed); err == nil {
			err = json.NewEncoder(os.Stdout).Encode(cases)
		}
	default:
		err = errors.New(usage)
	}
	return err
}
