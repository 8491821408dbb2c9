// Everything but the workers. Those are in worker.bicep, which azd deploys once their image is built, so the
// first deploy needs no placeholder image and a later provision cannot reset the real one.
targetScope = 'subscription'

@minLength(1)
@maxLength(64)
param environmentName string

@minLength(1)
param location string

@minLength(1)
@description('The client id of a GitHub OAuth app that has device flow enabled.')
param githubClientId string

@minLength(1)
@description('Who may sign in, with commas between: a GitHub login, org:NAME, or org:NAME/TEAM.')
param whoMaySignIn string

@secure()
@description('The secret of the OAuth app, which turns on one-click sign-in.')
param githubClientSecret string = ''

@secure()
@description('The session secret before it was last renewed, so that nobody is signed out.')
param previousSessionSecret string = ''

@minValue(1)
@maxValue(100)
param workerCount int = 1

@description('IPv4 addresses or ranges that may connect, with commas between. Empty admits all.')
param allowedIps string = ''

var name = 'hangar-${uniqueString(subscription().id, environmentName, location)}'
var compactName = replace(name, '-', '')
var tags = { 'azd-env-name': environmentName }

func entries(list string) string[] => filter(split(replace(toLower(list), ' ', ','), ','), entry => !empty(entry))

var orgEntries = filter(entries(whoMaySignIn), entry => startsWith(entry, 'org:') || contains(entry, '/'))
var users = filter(entries(whoMaySignIn), entry => !contains(orgEntries, entry))
var orgs = map(orgEntries, entry => replace(entry, 'org:', ''))
var ranges = map(entries(allowedIps), entry => contains(entry, '/') ? entry : '${entry}/32')

// An app's address follows from its name and its environment, so the functions know it before the app exists.
var workerNames = map(range(0, workerCount), index => '${name}-${index}')

resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg-${environmentName}'
  location: location
  tags: tags
}

module logs '../bicep/log-analytics.bicep' = {
  scope: group
  name: 'logs'
  params: { name: name, location: location, tags: tags }
}

module functionsIdentity '../bicep/identity.bicep' = {
  scope: group
  name: 'functions-identity'
  params: { name: '${name}-functions', location: location, tags: tags }
}

module pullIdentity '../bicep/identity.bicep' = {
  scope: group
  name: 'pull-identity'
  params: { name: '${name}-pull', location: location, tags: tags }
}

module insights '../bicep/app-insights.bicep' = {
  scope: group
  name: 'insights'
  params: {
    name: name
    location: location
    tags: tags
    workspaceId: logs.outputs.id
    publisherId: functionsIdentity.outputs.principalId
  }
}

module data '../bicep/storage.bicep' = {
  scope: group
  name: 'data'
  params: {
    name: '${compactName}data'
    location: location
    tags: tags
    containerName: 'hangar'
    principalId: functionsIdentity.outputs.principalId
    role: 'Contributor'
  }
}

// The Functions host must own its storage, so it gets an account that holds nobody's sessions.
module host '../bicep/storage.bicep' = {
  scope: group
  name: 'host'
  params: {
    name: '${compactName}host'
    location: location
    tags: tags
    containerName: 'package'
    principalId: functionsIdentity.outputs.principalId
    role: 'Owner'
  }
}

module vault '../bicep/key-vault.bicep' = {
  scope: group
  name: 'vault'
  params: {
    name: name
    location: location
    tags: tags
    seedName: '${compactName}seed'
    readerId: functionsIdentity.outputs.principalId
    githubClientSecret: githubClientSecret
    previousSessionSecret: previousSessionSecret
  }
}

module registry '../bicep/registry.bicep' = {
  scope: group
  name: 'registry'
  params: { name: compactName, location: location, tags: tags, pullerId: pullIdentity.outputs.principalId }
}

// Workers have no fixed address, so functions that restrict addresses admit them by their subnet.
module network '../bicep/network.bicep' = if (!empty(ranges)) {
  scope: group
  name: 'network'
  params: { name: name, location: location, tags: tags }
}

var subnetId = empty(ranges) ? '' : network!.outputs.subnetId

module apps '../bicep/container-environment.bicep' = {
  scope: group
  name: 'apps'
  params: { name: name, location: location, tags: tags, workspaceId: logs.outputs.id, subnetId: subnetId }
}

module functions '../bicep/functions.bicep' = {
  scope: group
  name: 'functions'
  params: {
    name: name
    location: location
    tags: tags
    identityId: functionsIdentity.outputs.id
    identityClientId: functionsIdentity.outputs.clientId
    hostAccount: host.outputs.name
    packageUrl: host.outputs.containerUrl
    insightsConnection: insights.outputs.connectionString
    allowedRanges: ranges
    workerSubnetId: subnetId
    settings: {
      HANGAR_TEAM: 'true'
      GITHUB_CLIENT_ID: githubClientId
      GITHUB_CLIENT_SECRET: vault.outputs.references.githubClient
      ALLOWED_GITHUB_USERS: join(users, ',')
      ALLOWED_GITHUB_ORGS: join(orgs, ',')
      SESSION_SECRET: vault.outputs.references.session
      SESSION_SECRET_PREVIOUS: vault.outputs.references.previousSession
      HANGAR_WORKER_KEY: vault.outputs.references.worker
      HANGAR_WORKER_URLS: join(map(workerNames, worker => 'https://${worker}.${apps.outputs.domain}'), ',')
      AZURE_STORAGE_ACCOUNT: data.outputs.name
      AZURE_CLIENT_ID: functionsIdentity.outputs.clientId
    }
  }
}

// azd keeps these in its environment, for itself, worker.parameters.json and scripts/postdeploy.
output AZURE_RESOURCE_GROUP string = group.name
output AZURE_CONTAINER_REGISTRY_ENDPOINT string = registry.outputs.server
output HANGAR_URL string = functions.outputs.url
output HANGAR_RESOURCE_NAME string = name
output HANGAR_WORKER_NAMES string = join(workerNames, ',')
output HANGAR_WORKER_RANGES string = join(ranges, ',')
output HANGAR_PULL_IDENTITY string = pullIdentity.outputs.id
