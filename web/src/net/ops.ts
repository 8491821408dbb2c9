import type * as p from '../protocol';

/** The arguments and the result of each request that the app makes on the socket. */
interface Signatures {
  ping: [p.PingArgs, undefined];
  watch: [p.WatchArgs, undefined];
  history: [p.HistoryArgs, p.Page];
  output: [p.TargetArgs, p.Item];
  prompt: [p.PromptArgs, undefined];
  unqueue: [p.TargetArgs, undefined];
  stop: [p.SessionArgs, undefined];
  continue: [p.SessionArgs, undefined];
  answer: [p.AnswerArgs, undefined];
  seen: [p.TargetArgs, undefined];
  hold: [p.TargetArgs, undefined];
  configure: [p.ConfigureArgs, undefined];
  look: [p.SessionArgs, undefined];
  models: [undefined, p.Models];
  directories: [p.DirectoriesArgs, p.Directories];
  reply: [p.ReplyArgs, undefined];
  plan: [p.SessionArgs, p.Plan];
  savePlan: [p.SavePlanArgs, p.Plan];
  compact: [p.SessionArgs, undefined];
  rewind: [p.RewindArgs, undefined];
  fork: [p.TargetArgs, p.SessionArgs];
  usage: [p.SessionArgs, p.Usage];
  quota: [undefined, p.Quota];
  reloadSetup: [undefined, undefined];
  inventory: [p.DirectoriesArgs, p.Inventory];
  promptFiles: [p.DirectoriesArgs, p.PromptFiles];
  serverStatus: [p.SessionArgs, p.ServerStatuses];
  testServer: [p.TestArgs, p.ServerStatus];
  testWebhook: [p.TestArgs, p.WebhookReply];
  grants: [undefined, p.Grants];
  revoke: [p.Grant, undefined];
  repositories: [undefined, p.Repository[]];
  branches: [p.RepositoryArgs, p.Branches];
  upload: [p.UploadArgs, p.Upload];
  attachment: [p.AttachmentArgs, p.Download];
  files: [p.FilesArgs, p.Files];
  issues: [p.IssuesArgs, p.Issues];
  changes: [p.ChangesArgs, p.ChangedFiles];
  diff: [p.DiffArgs, p.Diff];
  list: [p.Query, p.Listing];
  preview: [p.SessionArgs, p.Preview];
  rename: [p.RenameArgs, undefined];
  mark: [p.MarkArgs, undefined];
  delete: [p.SessionArgs, undefined];
  export: [p.ExportArgs, p.Download];
}

export type Op = keyof Signatures & p.Op;
export type Args<O extends Op> = Signatures[O][0];
export type Result<O extends Op> = Signatures[O][1];
