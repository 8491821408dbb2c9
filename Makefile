export CGO_ENABLED := 0
# The property tests draw the same cases on every run. Set another seed to try others.
export RAPID_SEED ?= 1

GOLANGCI_VERSION := v2.16.0
GOLANGCI := .tools/$(GOLANGCI_VERSION)/golangci-lint
LAMBDA_RIE_VERSION := v0.0.0-20261030222936-bef5c4ba774d
LAMBDA_RIE := .tools/aws-lambda-rie
SYSTEMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: race cross dist lint-templates run build web test test-go test-browser lint demo bench soak npm-packages chromium

# Starts Hangar and prints the link that signs you in. It needs only Go.
run: build
	bin/hangar serve

# With the flags of e2e/rig, which would otherwise replace the program while a browser test starts it.
build:
	go build -buildvcs=false -o bin/ ./cmd/hangar

# Rebuilds web/dist, which is committed.
web: npm-packages
	npm run build

test: test-go test-browser

# Go's test cache cannot see a change to a program that a test starts, hence -count=1.
test-go: npm-packages $(LAMBDA_RIE)
	go test -count=1 ./...

# The race detector needs a C compiler, and more memory than the tests of memory limits allow.
race: npm-packages $(LAMBDA_RIE)
	CGO_ENABLED=1 go test -race -count=1 -timeout 30m -skip 'Memory' ./...

test-browser: build npm-packages chromium
	go build -o bin/ ./e2e/cmd/...
	npm run test:browser

lint: $(GOLANGCI) npm-packages
	$(GOLANGCI) run
	npm run lint
	npm run typecheck

lint-templates:
	scripts/check-templates.sh

# From a cold cache this takes minutes, so it is a CI job of its own.
cross:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/hangar
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/hangar

# The release archives, the two function packages, and their checksums.
dist:
	rm -rf dist
	GOFLAGS=-trimpath go run ./scripts/pack azure lambda $(SYSTEMS)
	cd dist && shasum -a 256 hangar-* >checksums.txt

demo: npm-packages
	go build -o bin/ ./e2e/demo
	bin/demo

# For example: make bench ARGS='-only browser'
bench: npm-packages chromium
	go run ./e2e/bench $(ARGS)

# The full form of the fault test. For example: make soak ARGS='-seed 7'
soak: npm-packages
	go test -count=1 -v -timeout 30m ./e2e/soak -sockets 1000 -kills 100 -outages 3 -losses 2 -alone 120 $(ARGS)

# Dates mean nothing after a checkout, so this compares contents. A link to a shared copy is left to its owner.
npm-packages:
	@test -L node_modules || cmp -s package-lock.json node_modules/.installed || \
		{ npm ci --ignore-scripts && cp package-lock.json node_modules/.installed; }

chromium:
	@scripts/need-chromium.sh

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(LAMBDA_RIE):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(LAMBDA_RIE_VERSION)
