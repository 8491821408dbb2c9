import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../protocol';
import { Glyph } from './Glyph';
import './chip.css';

/** An address for a picture, for as long as the component that shows it lives. */
export function usePicture(blob: Blob | undefined): string | undefined {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const made = URL.createObjectURL(blob);
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return address;
}

interface Props {
  attachment: Attachment;
  picture?: string;
  children?: ComponentChildren;
}

/** The inside of an attachment's chip: its picture or icon, its name, and under that the children. */
export function Chip({ attachment: { kind, name, number }, picture, children }: Props): VNode {
  return (
    <>
      {picture ? <img src={picture} alt="" /> : <Glyph name={kind} />}
      <span class="about">
        <span class="clip">{number ? `#${number} ${name}` : name}</span>
        {children}
      </span>
    </>
  );
}
