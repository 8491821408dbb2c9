param name string
param location string
param tags object
param identityId string
param identityClientId string

@description('The storage account of the Functions host, and the container in it that holds the code.')
param hostAccount string
param packageUrl string
param insightsConnection string

@description('The ranges that may connect, beside the subnet of the workers. Empty admits all.')
param allowedRanges string[]
param workerSubnetId string

@description('The variables of Hangar, but for BASE_URL.')
param settings object

var rangeRules = [for (cidr, index) in allowedRanges: { ipAddress: cidr, action: 'Allow', priority: 200 + index }]
var workerRule = { vnetSubnetResourceId: workerSubnetId, action: 'Allow', priority: 100 }

resource plan 'Microsoft.Web/serverfarms@2023-12-01' = {
  name: name
  location: location
  tags: tags
  kind: 'functionapp'
  sku: { tier: 'FlexConsumption', name: 'FC1' }
  properties: { reserved: true }
}

resource site 'Microsoft.Web/sites@2023-12-01' = {
  name: name
  location: location
  tags: union(tags, { 'azd-service-name': 'functions' })
  kind: 'functionapp,linux'
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${identityId}': {} } }
  properties: {
    serverFarmId: plan.id
    httpsOnly: true
    keyVaultReferenceIdentity: identityId
    siteConfig: {
      minTlsVersion: '1.2'
      ipSecurityRestrictions: empty(allowedRanges) ? [] : concat([workerRule], rangeRules)
      ipSecurityRestrictionsDefaultAction: empty(allowedRanges) ? 'Allow' : 'Deny'
    }
    functionAppConfig: {
      runtime: { name: 'custom', version: '1.0' }
      deployment: {
        storage: {
          type: 'blobContainer'
          value: packageUrl
          authentication: { type: 'UserAssignedIdentity', userAssignedIdentityResourceId: identityId }
        }
      }
      // An instance is billed while any request is in it, and requests mostly wait for storage. So small
      // instances take several at once.
      scaleAndConcurrency: {
        instanceMemoryMB: 512
        maximumInstanceCount: 200
        triggers: { http: { perInstanceConcurrency: 16 } }
      }
    }
  }
}

var url = 'https://${site.properties.defaultHostName}'

// A resource of its own, because the site's address is among them.
resource appSettings 'Microsoft.Web/sites/config@2023-12-01' = {
  parent: site
  name: 'appsettings'
  properties: union(settings, {
    BASE_URL: url
    AzureWebJobsStorage__accountName: hostAccount
    AzureWebJobsStorage__credential: 'managedidentity'
    AzureWebJobsStorage__clientId: identityClientId
    AzureWebJobsDisableHomepage: 'true'
    APPLICATIONINSIGHTS_CONNECTION_STRING: insightsConnection
    APPLICATIONINSIGHTS_AUTHENTICATION_STRING: 'ClientId=${identityClientId};Authorization=AAD'
  })
}

// azd deploys with the deployer's own token, so no password need exist.
resource noPassword 'Microsoft.Web/sites/basicPublishingCredentialsPolicies@2023-12-01' = {
  parent: site
  name: 'scm'
  properties: { allow: false }
}

output url string = url
