param name string
param location string
param tags object
param seedName string

@description('The principal that may read the secrets.')
param readerId string

@secure()
param githubClientSecret string

@secure()
param previousSessionSecret string

var hasPrevious = !empty(previousSessionSecret)
var hasClient = !empty(githubClientSecret)
var keyVaultSecretsUser = '4633458b-17de-408a-b874-0445c86b69e6'

resource vault 'Microsoft.KeyVault/vaults@2023-07-01' = {
  name: name
  location: location
  tags: tags
  properties: {
    tenantId: subscription().tenantId
    sku: { family: 'A', name: 'standard' }
    enableRbacAuthorization: true
    // infra/worker.bicep reads the worker key.
    enabledForTemplateDeployment: true
  }
}

// A template has no random value that stays the same from one deployment to the next, but Azure generates an
// account's two keys once. This account exists for that alone: it is empty, and its keys do not open it.
resource seed 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: seedName
  location: location
  tags: tags
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  properties: {
    allowSharedKeyAccess: false
    allowBlobPublicAccess: false
    publicNetworkAccess: 'Disabled'
    supportsHttpsTrafficOnly: true
    minimumTlsVersion: 'TLS1_2'
  }
}

resource generated 'Microsoft.KeyVault/vaults/secrets@2023-07-01' = [
  for (secretName, index) in ['session-secret', 'worker-key']: {
    parent: vault
    name: secretName
    properties: { value: seed.listKeys().keys[index].value }
  }
]

resource previous 'Microsoft.KeyVault/vaults/secrets@2023-07-01' = if (hasPrevious) {
  parent: vault
  name: 'previous-session-secret'
  properties: { value: previousSessionSecret }
}

resource clientSecret 'Microsoft.KeyVault/vaults/secrets@2023-07-01' = if (hasClient) {
  parent: vault
  name: 'github-client-secret'
  properties: { value: githubClientSecret }
}

resource reading 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: vault
  name: guid(vault.id, readerId, keyVaultSecretsUser)
  properties: {
    principalId: readerId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', keyVaultSecretsUser)
  }
}

func setting(uri string) string => '@Microsoft.KeyVault(SecretUri=${uri})'

// Each names a version, so that a new secret takes effect with the deployment and not a day later.
output references object = {
  session: setting(generated[0].properties.secretUriWithVersion)
  worker: setting(generated[1].properties.secretUriWithVersion)
  previousSession: hasPrevious ? setting(previous!.properties.secretUriWithVersion) : ''
  githubClient: hasClient ? setting(clientSecret!.properties.secretUriWithVersion) : ''
}
