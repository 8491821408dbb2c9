// Command hangar-lambda runs the functions on AWS Lambda, behind a function URL in RESPONSE_STREAM mode.
package main

import (
	"cmp"
	"log/slog"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-lambda-go/lambdaurl"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/server"
)

// version is set by the linker.
var version string

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	check := func(err error) {
		if err != nil {
			log.Error("the functions cannot start", "error", err)
			os.Exit(1)
		}
	}
	c, err := config.LoadServer(os.Environ(), "")
	check(err)
	check(c.CheckHosted())

	var (
		once      sync.Once
		functions http.Handler
	)
	lambdaurl.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A function's settings cannot name its own URL. The host here is AWS's word, not a header.
		once.Do(func() {
			c.BaseURL = cmp.Or(c.BaseURL, "https://"+r.URL.Host)
			functions, err = server.Functions(c, version, log, nil)
			check(err)
		})
		complete(r)
		functions.ServeHTTP(w, r)
	}))
}

// complete adds what the adapter leaves out of a request.
func complete(r *http.Request) {
	if event, ok := lambdaurl.RequestFromContext(r.Context()); ok && len(event.Cookies) > 0 {
		r.Header.Set("Cookie", strings.Join(event.Cookies, "; "))
	}
	if length, err := strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64); err == nil {
		r.ContentLength = length
	}
}
