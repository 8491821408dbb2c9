package main

import "github.com/hangar-project/hangar/e2e/rig"

func functionStart(b *bench) {
	handler, storage := rig.Build(b, "cmd/hangar-azure"), rig.Azurite(b)
	figure := b.median(func(b *bench) float64 {
		m, port := rig.NewMachine(b, rig.Hub(b)), freePort(b)
		m.Setenv("FUNCTIONS_CUSTOMHANDLER_PORT="+port, "AZURE_STORAGE_CONNECTION_STRING="+storage,
			"BASE_URL=https://functions.test", "HANGAR_WORKER_URLS=https://worker.test",
			"SESSION_SECRET=for the benchmark", "HANGAR_WORKER_KEY=for the benchmark")
		return timed(func() { b.startHealthy(m, port, handler) })
	})
	b.report(row{name: "Function binary: start to first reply", unit: "ms", figure: figure, target: 50})
}
