AWSTemplateFormatVersion: "2010-09-09"
Description: Hangar's functions on AWS Lambda, behind a function URL. See docs/lambda.md.

Parameters:
  GitHubClientId:
    Type: String
    MinLength: 1
    Description: The client id of a GitHub OAuth app that has device flow enabled.
  AllowedUsers:
    Type: String
    Default: ""
    Description: The GitHub logins that may sign in, with commas between.
  AllowedOrgs:
    Type: String
    Default: ""
    Description: The organisations, or org/team, whose members may sign in.
  WorkerUrls:
    Type: String
    AllowedPattern: ^https://.+
    Description: The public addresses of the workers, with commas between.
  StorageSecret:
    Type: String
    MinLength: 1
    Description: The name of a secret in Secrets Manager that holds an Azure Storage connection string.

Rules:
  SomeoneMaySignIn:
    Assertions:
      - Assert: !Or [!Not [!Equals [!Ref AllowedUsers, ""]], !Not [!Equals [!Ref AllowedOrgs, ""]]]
        AssertDescription: Set AllowedUsers or AllowedOrgs.

Resources:
  SessionSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      GenerateSecretString: { PasswordLength: 64, ExcludePunctuation: true }

  WorkerKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      GenerateSecretString: { PasswordLength: 64, ExcludePunctuation: true }

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 30

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: "sts:AssumeRole" }
      Policies:
        - PolicyName: logs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt Logs.Arn

  Function:
    Type: AWS::Lambda::Function
    Metadata:
      # `aws cloudformation package` replaces the path of the code.
      cfn-lint: { config: { ignore_checks: [W3002] } }
    Properties:
      Code: ../dist/hangar-lambda.zip
      Runtime: provided.al2023
      Handler: bootstrap
      Architectures: [x86_64]
      MemorySize: 512
      Timeout: 120
      Role: !GetAtt Role.Arn
      LoggingConfig: { LogGroup: !Ref Logs }
      Environment:
        # BASE_URL would make a cycle with the function URL, so the program learns it from its first request.
        Variables:
          HANGAR_TEAM: "true"
          GITHUB_CLIENT_ID: !Ref GitHubClientId
          ALLOWED_GITHUB_USERS: !Ref AllowedUsers
          ALLOWED_GITHUB_ORGS: !Ref AllowedOrgs
          HANGAR_WORKER_URLS: !Ref WorkerUrls
          HANGAR_WORKER_KEY: !Sub "{{resolve:secretsmanager:${WorkerKey}}}"
          SESSION_SECRET: !Sub "{{resolve:secretsmanager:${SessionSecret}}}"
          AZURE_STORAGE_CONNECTION_STRING: !Sub "{{resolve:secretsmanager:${StorageSecret}}}"

  Url:
    Type: AWS::Lambda::Url
    Properties:
      TargetFunctionArn: !GetAtt Function.Arn
      # Hangar signs people in itself.
      AuthType: NONE
      # The adapter's replies have no other form.
      InvokeMode: RESPONSE_STREAM

  # A public function URL needs both permissions.
  AnyoneMayCallUrl:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Function
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  UrlMayInvoke:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Function
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true

Outputs:
  Url:
    Description: Where to sign in, and HANGAR_FUNCTIONS_URL for the workers.
    Value: !GetAtt Url.FunctionUrl
  WorkerKeySecret:
    Description: The secret that holds HANGAR_WORKER_KEY for the workers.
    Value: !Ref WorkerKey
