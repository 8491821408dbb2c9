// An account with one container, which one principal can reach. No key opens it.
param name string
param location string
param tags object
param containerName string
param principalId string

@description('The Storage Blob Data role of the principal.')
param role 'Contributor' | 'Owner'

var roleId = {
  Contributor: 'ba92f5b4-2d11-453d-a403-e96b0029c9fe'
  Owner: 'b7e6dc6d-f1e8-4753-8033-0f276bb0955b'
}[role]

var softDelete = { enabled: true, days: 7 }

resource account 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: name
  location: location
  tags: tags
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  properties: {
    allowSharedKeyAccess: false
    defaultToOAuthAuthentication: true
    allowBlobPublicAccess: false
    allowCrossTenantReplication: false
    supportsHttpsTrafficOnly: true
    minimumTlsVersion: 'TLS1_2'
  }
}

resource blobs 'Microsoft.Storage/storageAccounts/blobServices@2023-05-01' = {
  parent: account
  name: 'default'
  properties: {
    deleteRetentionPolicy: softDelete
    containerDeleteRetentionPolicy: softDelete
  }
}

resource container 'Microsoft.Storage/storageAccounts/blobServices/containers@2023-05-01' = {
  parent: blobs
  name: containerName
}

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: account
  name: guid(account.id, principalId, roleId)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', roleId)
  }
}

output name string = account.name
output containerUrl string = '${account.properties.primaryEndpoints.blob}${container.name}'
