// Command cloud runs Hangar on loopback in Azure's shape, for the browser tests, and prints its address.
// Each line on its standard input deploys a new worker, and the end of that input stops everything.
package main

import (
	"bufio"
	"fmt"
	"os"

	"github.com/hangar-project/hangar/e2e/cloud"
	"github.com/hangar-project/hangar/e2e/rig"
)

func main() {
	ok := rig.Main(func(scope *rig.Scope) {
		c := cloud.Azure(scope)
		fmt.Println(c.URL)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			c.DeployWorker()
			fmt.Println("deployed")
		}
	})
	if !ok {
		os.Exit(1)
	}
}
