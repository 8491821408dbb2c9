import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from './Icon';

async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A plain-http address, such as one on a home network, has only the older way.
  const fill = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  if (!copied) throw new Error('The browser refused to copy.');
}

export function CopyButton({ text, label }: { text: string; label: string }): VNode {
  const [copied, setCopied] = useState<boolean>();
  const report = (worked: boolean) => {
    setCopied(worked);
    setTimeout(() => setCopied(undefined), 1500);
  };
  const onClick = () =>
    copy(text).then(
      () => report(true),
      () => report(false),
    );
  if (copied === undefined) return <IconButton icon="copy" label={label} onClick={onClick} />;
  return <IconButton icon={copied ? 'check' : 'close'} label={copied ? 'Copied' : 'Not copied'} onClick={onClick} />;
}
