package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// procMegabytes reads a size from a file in Linux's /proc.
func procMegabytes(t rig.T, pid int, file, field string) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	require.NoError(t, err, "memory can be measured only on Linux")
	match := regexp.MustCompile(`(?m)^` + field + `:\s+(\d+) kB`).FindSubmatch(text)
	require.NotNil(t, match, "no %s in %s", field, text)
	kilobytes, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return kilobytes / 1024
}

// treePSS is the memory of a process and all its descendants, in megabytes. Pages that they share count once.
func treePSS(t rig.T, root *rig.Process) (total float64) {
	for _, p := range root.Tree() {
		total += procMegabytes(t, int(p.Pid), "smaps_rollup", "Pss")
	}
	return total
}
