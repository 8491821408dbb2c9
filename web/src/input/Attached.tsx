import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Attachment } from '../protocol';
import { attempt, connection, conversation } from '../state/chat';
import { Chip, usePicture } from './Chip';

/** The attachments of a prompt in the conversation. */
export function Attached({ list }: { list: Attachment[] }): VNode {
  return (
    <ul class="attachments">
      {list.map((attachment, index) => (
        <li key={index}>
          <One attachment={attachment} />
        </li>
      ))}
    </ul>
  );
}

function One({ attachment }: { attachment: Attachment }): VNode {
  const { kind, name, upload, url } = attachment;
  if (upload && kind !== 'folder') return <Stored attachment={attachment} />;
  const chip = <Chip attachment={attachment} />;
  return url?.match(/^https?:\/\//) ? (
    <a class="attachment" href={url} target="_blank" rel="noreferrer" title={name}>
      {chip}
    </a>
  ) : (
    <span class="attachment" title={name}>
      {chip}
    </span>
  );
}

function Stored({ attachment }: { attachment: Attachment }): VNode {
  const session = conversation.value.id;
  const button = useRef<HTMLButtonElement>(null);
  const [blob, setBlob] = useState<Blob>();
  const picture = usePicture(blob);
  const ask = () => connection.request('attachment', { session, attachment });

  const due = attachment.kind === 'image' && !blob && connection.state.value === 'open';
  useEffect(() => {
    if (!due) return;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.at(-1)?.isIntersecting) return;
      observer.disconnect();
      try {
        const response = await fetch(connection.origin + (await ask()).path);
        if (response.ok) setBlob(await response.blob());
      } catch {
        // The name stands in for the picture, and a press says what is wrong.
      }
    });
    observer.observe(button.current as HTMLElement);
    return () => observer.disconnect();
  }, [due]);

  const save = () => attempt(ask().then((download) => connection.save(download)));
  // An image has its whole box from the start, so that the conversation does not move when it arrives.
  const kind = attachment.kind === 'image' ? 'attachment picture' : 'attachment';
  const label = `Download ${attachment.name}`;
  return (
    <button type="button" ref={button} class={kind} aria-label={label} title={label} onClick={save}>
      <Chip attachment={attachment} picture={picture} />
    </button>
  );
}
