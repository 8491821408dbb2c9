// The workers. azd deploys this after main.bicep, with that file's outputs and the image that it has just built.

@minLength(1)
param image string

@description('The name that the key vault and the Container Apps environment share.')
param resourceName string

@description('The names of the workers, with commas between.')
param workerNames string

@description('The ranges that may connect, with commas between. Empty admits all.')
param allowedRanges string

@allowed(['1', '2', '3', '4'])
@description('The cores of each worker. Each core comes with 2 GiB.')
param cores string

@description('The owner/name of the repository that a search for issues covers.')
param githubRepo string = ''

param environmentName string
param functionsUrl string
param registryServer string
param pullIdentityId string
param location string = resourceGroup().location

resource vault 'Microsoft.KeyVault/vaults@2023-07-01' existing = {
  name: resourceName
}

// One replica of a container app cannot be addressed, so each worker is an app of its own.
module workers '../bicep/worker-app.bicep' = [
  for name in split(workerNames, ','): {
    name: name
    params: {
      name: name
      location: location
      tags: { 'azd-env-name': environmentName }
      appsEnvironmentName: resourceName
      image: image
      cores: int(cores)
      registryServer: registryServer
      pullIdentityId: pullIdentityId
      functionsUrl: functionsUrl
      githubRepo: githubRepo
      // The deployment reads the key, so the worker's identity needs no right to the vault.
      workerKey: vault.getSecret('worker-key')
      allowedRanges: filter(split(allowedRanges, ','), entry => !empty(entry))
    }
  }
]
