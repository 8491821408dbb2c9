import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { RichText } from '../../chat/RichText';
import type { Preview as Details, Summary } from '../../protocol';
import { libraryVersion } from '../../state/chat';
import { CopyButton } from '../../ui/CopyButton';
import { IconButton } from '../../ui/Icon';
import { Failed, Loading } from '../../ui/Placeholder';
import { useRequest } from '../../ui/useRequest';
import { Actions } from './Actions';
import { Badges } from './SessionRow';

export function Preview({ session, onClose }: { session: Summary; onClose(): void }): VNode {
  const { result, error, retry } = useRequest('preview', { session: session.id }, libraryVersion.value);
  const summary = { ...(result?.summary ?? session), match: session.match };
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => pane.current?.focus(), []);
  const command = `copilot --resume=${summary.id}`;
  return (
    <section class="preview" aria-label="Preview" ref={pane} tabIndex={-1}>
      <header>
        <IconButton icon="back" label="Back to the list" onClick={onClose} />
        <h3>{summary.title}</h3>
      </header>
      <Badges session={summary} place />
      <Actions session={summary} onDeleted={onClose} />
      <Part title="Directory">{summary.cwd && <code>{summary.cwd}</code>}</Part>
      <Part title="In a terminal">
        <div class="line">
          <code class="clip">{command}</code>
          <CopyButton label="Copy command" text={command} />
        </div>
      </Part>
      {error ? <Failed error={error} retry={retry} /> : result ? <Contents details={result} /> : <Loading />}
    </section>
  );
}

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode | null {
  if (!children) return null;
  return (
    <div>
      <h4 class="muted">{title}</h4>
      {children}
    </div>
  );
}

function Contents({ details }: { details: Details }): VNode {
  const { generated, checkpoints, plan, files, refs } = details;
  const said = details.recent?.filter(({ kind }) => kind === 'user' || kind === 'assistant');
  return (
    <>
      <Part title="Generated summary">{generated}</Part>
      <Part title="Checkpoints">
        {checkpoints && (
          <ol class="timeline">
            {checkpoints.map(({ number, title, overview }) => (
              <li key={number}>
                {title}
                {overview && <p class="muted excerpt">{overview}</p>}
              </li>
            ))}
          </ol>
        )}
      </Part>
      <Part title="Plan">{plan && <RichText text={plan} />}</Part>
      <Part title="Recent turns">
        {!!said?.length &&
          said.map(({ id, kind, text }) => (
            <div key={id} class={`turn ${kind}`}>
              {kind === 'user' ? <p class="excerpt">{text}</p> : <RichText text={text} />}
            </div>
          ))}
      </Part>
      <Part title="Files">{files && <pre class="plain">{files.join('\n')}</pre>}</Part>
      <Part title="References">{refs?.map(({ kind, value }) => `${kind} ${value}`).join(', ')}</Part>
    </>
  );
}
