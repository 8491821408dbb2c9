package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// processesOf lists the living processes of some uids. Unlike an environment, a status is open to any reader.
func processesOf(uids ...int) (found []running) {
	wanted := map[int]bool{}
	for _, uid := range uids {
		wanted[uid] = true
	}
	pids, _ := process.Pids()
	for _, pid := range pids {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // It may have just ended.
		number := func(name string) uint64 {
			_, rest, _ := strings.Cut(string(status), "\n"+name+":")
			line, _, _ := strings.Cut(rest, "\n")
			n, _ := strconv.ParseUint(append(strings.Fields(line), "")[0], 10, 64)
			return n
		}
		// A process whose first thread has ended looks dead, and may not be.
		dead := len(status) == 0 || strings.Contains(string(status), "\nState:\tZ") && number("Threads") == 1
		if uid := int(number("Uid")); wanted[uid] && !dead {
			found = append(found, running{
				pid: pid, uid: uid, threads: number("Threads"), memory: (number("RssAnon") + number("RssShmem") + number("VmSwap")) << 10,
			})
		}
	}
	return found
}
