// Fakehub runs the stand-in for GitHub and the model API until it is interrupted, and prints its URL.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/hangar-project/hangar/e2e/fakehub"
)

func main() {
	port := flag.Int("port", 0, "loopback port to listen on (default: a free one)")
	flag.Parse()

	hub, err := fakehub.Start(fakehub.Options{Port: *port})
	if err != nil {
		log.Fatal(err)
	}
	defer hub.Close()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Println(hub.URL)
	<-ctx.Done()
}
