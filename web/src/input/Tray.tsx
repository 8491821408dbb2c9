import type { VNode } from 'preact';
import { Unreachable } from '../net/failure';
import { draft } from '../state/chat';
import type { Attached } from '../state/draft';
import { count } from '../ui/format';
import { Icon } from '../ui/Icon';
import { Chip, usePicture } from './Chip';
import { field } from './field';
import { type Job, jobs, remove, retry, waiting } from './uploads';

/** The attachments of the message that is being written. */
export function Tray(): VNode {
  return (
    <div class="tray">
      <ul class="attachments" aria-label="Attachments">
        {draft.attached.value.map((entry) => (
          <Entry key={entry.key} entry={entry} job={jobs.value[entry.key]} />
        ))}
      </ul>
      <p class="muted" role="status">
        {waiting.value && 'This goes as soon as its uploads are done.'}
      </p>
    </div>
  );
}

function Entry({ entry, job }: { entry: Attached; job: Job | undefined }): VNode {
  const { key, attachment, pending, skipped } = entry;
  const picture = usePicture(attachment.kind === 'image' ? job?.parts[0]?.blob : undefined);
  const drop = () => {
    remove(key);
    field.focus();
  };
  return (
    <li class="attachment" title={attachment.name}>
      <Chip attachment={attachment} picture={picture}>
        {pending && <Progress name={attachment.name} job={job} />}
        {skipped && (
          <span class="muted clip" title={skipped.join('\n')}>
            {count(skipped.length, 'file')} of other types left out
          </span>
        )}
      </Chip>
      <button type="button" class="ghost" aria-label={`Remove ${attachment.name}`} onClick={drop}>
        <Icon name="close" />
      </button>
    </li>
  );
}

function Progress({ name, job }: { name: string; job: Job | undefined }): VNode {
  if (!job) return <span class="muted error">Not uploaded. Attach it again.</span>;
  if (!(job.outcome.value instanceof Unreachable)) {
    return <progress aria-label={`Uploading ${name}`} value={job.progress.value} />;
  }
  return (
    <button type="button" class="muted error" onClick={() => retry(job)}>
      No connection. <u>Try again</u>
    </button>
  );
}
