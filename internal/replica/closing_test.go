package replica_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClosingASessionThatWentOnElsewhereMakesNoFork(t *testing.T) {
	const closing = `{"type":"session.shutdown","data":{},"id":"closed"}` + "\n"
	for name, order := range map[string]func(closer, talker *device){
		"the turn arrives first":    func(_, talker *device) { talker.sync(push) },
		"the closing arrives first": func(closer, talker *device) { closer.sync(push); talker.sync(push) },
		"the state is lost":         func(closer, talker *device) { talker.sync(push); closer.forget() },
	} {
		t.Run(name, func(t *testing.T) {
			_, closer, talker := laptops(t)
			share(closer, talker)
			closer.appendLog(id, closing)
			talker.say(id, "more")
			order(closer, talker)
			for _, d := range []*device{closer, talker} {
				d.sync(both)
				require.Equal(t, []string{id}, d.ids())
				require.Equal(t, event("first")+event("more"), d.log(id))
			}
		})
	}
}
