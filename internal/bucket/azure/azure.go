// Package azure keeps a bucket in a container of Azure Blob Storage.
package azure

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/hangar-project/hangar/internal/bucket"
)

// Container is the name of the container in the storage account.
const Container = "hangar"

// Bucket is a bucket.Bucket. Opening one makes no request, and its first write creates the container.
type Bucket struct {
	container *container.Client
}

// OpenConnectionString opens the account that a connection string names.
func OpenConnectionString(connection string) (*Bucket, error) {
	client, err := container.NewClientFromConnectionString(connection, Container, nil)
	if err != nil {
		return nil, fmt.Errorf("AZURE_STORAGE_CONNECTION_STRING: %w", err)
	}
	return &Bucket{container: client}, nil
}

// OpenAccount opens an account as the host's managed identity. clientID names a user-assigned identity,
// and is empty for the system-assigned one.
func OpenAccount(account, clientID string) (*Bucket, error) {
	var options azidentity.ManagedIdentityCredentialOptions
	if clientID != "" {
		options.ID = azidentity.ClientID(clientID)
	}
	credential, err := azidentity.NewManagedIdentityCredential(&options)
	if err != nil {
		return nil, fmt.Errorf("managed identity for storage account %s: %w", account, err)
	}
	return open("https://"+account+".blob.core.windows.net", credential, nil)
}

func open(service string, credential azcore.TokenCredential, options *container.ClientOptions) (*Bucket, error) {
	client, err := container.NewClient(service+"/"+Container, credential, options)
	if err != nil {
		return nil, err
	}
	return &Bucket{container: client}, nil
}

// Get implements bucket.Bucket.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, string, error) {
	if err := bucket.CheckKey(key); err != nil {
		return nil, "", err
	}
	reply, err := b.container.NewBlobClient(key).DownloadStream(ctx, nil)
	if err != nil {
		return nil, "", domainError(key, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, "", domainError(key, err)
	}
	return body, versionOf(reply.ETag), nil
}

// Put implements bucket.Bucket.
func (b *Bucket) Put(ctx context.Context, key string, body []byte, ifVersion string) (string, error) {
	if err := bucket.CheckKey(key); err != nil {
		return "", err
	}
	upload := func() (blockblob.UploadResponse, error) {
		return b.container.NewBlockBlobClient(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(body)),
			&blockblob.UploadOptions{AccessConditions: condition(ifVersion)})
	}
	reply, err := upload()
	if bloberror.HasCode(err, bloberror.ContainerNotFound) {
		if _, err = b.container.Create(ctx, nil); err == nil || bloberror.HasCode(err, bloberror.ContainerAlreadyExists) {
			reply, err = upload()
		}
	}
	if bloberror.HasCode(err, bloberror.BlobNotFound) {
		return "", fmt.Errorf("%s: %w", key, bucket.ErrConflict)
	}
	if err != nil {
		return "", domainError(key, err)
	}
	return versionOf(reply.ETag), nil
}

// Delete implements bucket.Bucket.
func (b *Bucket) Delete(ctx context.Context, key, ifVersion string) error {
	if err := bucket.CheckKey(key); err != nil {
		return err
	}
	client := b.container.NewBlobClient(key)
	// No blob has the ETag 0. The condition "must not exist" is not honoured on a delete everywhere.
	_, err := client.Delete(ctx, &blob.DeleteOptions{AccessConditions: condition(cmp.Or(ifVersion, "0"))})
	if err == nil {
		return nil
	}
	if err = domainError(key, err); errors.Is(err, bucket.ErrConflict) {
		// A missing blob may fail the condition too.
		if _, missing := client.GetProperties(ctx, nil); bloberror.HasCode(missing, bloberror.BlobNotFound) {
			return nil
		}
	}
	if errors.Is(err, bucket.ErrNotFound) {
		return nil
	}
	return err
}

// List implements bucket.Bucket.
func (b *Bucket) List(ctx context.Context, prefix string) iter.Seq2[bucket.Entry, error] {
	return func(yield func(bucket.Entry, error) bool) {
		if err := bucket.CheckPrefix(prefix); err != nil {
			yield(bucket.Entry{}, err)
			return
		}
		pages := b.container.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix})
		for pages.More() {
			page, err := pages.NextPage(ctx)
			if bloberror.HasCode(err, bloberror.ContainerNotFound) {
				return
			}
			if err != nil {
				yield(bucket.Entry{}, domainError(prefix, err))
				return
			}
			for _, item := range page.Segment.BlobItems {
				about := item.Properties
				entry := bucket.Entry{Key: *item.Name, Version: versionOf(about.ETag), Size: *about.ContentLength, Modified: *about.LastModified}
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// versionOf drops the quotes, which an ETag has in a header and lacks in a listing.
func versionOf(tag *azcore.ETag) string { return strings.Trim(string(*tag), `"`) }

func condition(ifVersion string) *blob.AccessConditions {
	if ifVersion == "" {
		return &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
	}
	return &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + ifVersion + `"`))}}
}

func domainError(key string, err error) error {
	switch {
	case bloberror.HasCode(err, bloberror.BlobNotFound, bloberror.ContainerNotFound):
		err = bucket.ErrNotFound
	case bloberror.HasCode(err, bloberror.ConditionNotMet, bloberror.BlobAlreadyExists):
		err = bucket.ErrConflict
	}
	return fmt.Errorf("%s: %w", key, err)
}
