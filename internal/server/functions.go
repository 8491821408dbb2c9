// Package server is the wiring that every program which serves HTTP shares.
package server

import (
	"log/slog"
	"path/filepath"

	"github.com/hangar-project/hangar/functions"
	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/bucket/azure"
	"github.com/hangar-project/hangar/internal/bucket/disk"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/web"
)

// Functions returns the functions, over the bucket that the configuration names. onOpen may be nil.
func Functions(c *config.Server, version string, log *slog.Logger, onOpen func(protocol.User)) (*functions.Server, error) {
	storage, err := openBucket(c)
	if err != nil {
		return nil, err
	}
	return functions.New(functions.Options{Config: c, Bucket: storage, Page: web.Dist(), Version: version, Log: log, OnOpen: onOpen})
}

func openBucket(c *config.Server) (bucket.Bucket, error) {
	switch {
	case c.AzureConnectionString != "":
		return azure.OpenConnectionString(c.AzureConnectionString)
	case c.AzureAccount != "":
		return azure.OpenAccount(c.AzureAccount, c.AzureClientID)
	default:
		return disk.Open(filepath.Join(c.Data, "bucket"))
	}
}
