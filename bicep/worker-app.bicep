param name string
param location string
param tags object
param appsEnvironmentName string
param image string
param cores int
param registryServer string
param pullIdentityId string
param functionsUrl string
param githubRepo string

@secure()
param workerKey string

@description('The ranges that may connect. Empty admits all.')
param allowedRanges string[]

var port = 3000
var health = { path: '/health', port: port }
var ready = { path: '/ready', port: port }
var diskMB = cores == 1 ? 4096 : 8192

resource apps 'Microsoft.App/managedEnvironments@2024-03-01' existing = {
  name: appsEnvironmentName
}

// The first stable version with identitySettings is newer than the Bicep that checks these templates.
#disable-next-line BCP081
resource app 'Microsoft.App/containerApps@2025-01-01' = {
  name: name
  location: location
  tags: tags
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${pullIdentityId}': {} } }
  properties: {
    environmentId: apps.id
    workloadProfileName: 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      registries: [{ server: registryServer, identity: pullIdentityId }]
      // Agents run commands in this container, so nothing in it may get the identity's token.
      identitySettings: [{ identity: pullIdentityId, lifecycle: 'None' }]
      secrets: [{ name: 'worker-key', value: workerKey }]
      ingress: {
        external: true
        targetPort: port
        transport: 'http'
        allowInsecure: false
        ipSecurityRestrictions: [
          for (cidr, index) in allowedRanges: { name: 'allow-${index}', ipAddressRange: cidr, action: 'Allow' }
        ]
      }
    }
    template: {
      // Time to save every session and release its lease.
      terminationGracePeriodSeconds: 60
      // A turn that nobody watches does not count as load, so the replica must never scale away.
      scale: { minReplicas: 1, maxReplicas: 1 }
      containers: [
        {
          name: 'worker'
          image: image
          args: ['worker']
          resources: { cpu: cores, memory: '${2 * cores}Gi' }
          env: [
            { name: 'HANGAR_TEAM', value: 'true' }
            { name: 'PORT', value: string(port) }
            { name: 'HANGAR_FUNCTIONS_URL', value: functionsUrl }
            { name: 'HANGAR_WORKER_URL', value: 'https://${name}.${apps.properties.defaultDomain}' }
            { name: 'HANGAR_WORKER_KEY', secretRef: 'worker-key' }
            { name: 'GITHUB_REPO', value: githubRepo }
            // The defaults are more than a replica has, and Azure ends one that runs out, for all of its users.
            { name: 'HANGAR_USER_MEMORY_MB', value: string(1536 * cores) }
            { name: 'HANGAR_USER_DISK_MB', value: string(diskMB / 2) }
          ]
          probes: [
            { type: 'Startup', httpGet: ready, periodSeconds: 3, failureThreshold: 10 }
            // These two are patient, because an agent's build may take every core for minutes.
            { type: 'Readiness', httpGet: ready, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 10 }
            { type: 'Liveness', httpGet: health, periodSeconds: 30, timeoutSeconds: 20, failureThreshold: 10 }
          ]
        }
      ]
    }
  }
}
