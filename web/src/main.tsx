import { effect } from '@preact/signals';
import { type ComponentChild, render } from 'preact';
import { followTaps, reportLooks } from './away/needs';
import { watchForUpgrades } from './away/upgrade';
import { Controls, Place } from './chat/Controls';
import { attachComposer } from './chat/composer';
import { Header } from './chat/Header';
import { Notices } from './chat/Notices';
import { Sidebar } from './chat/Sidebar';
import { Stage } from './chat/Stage';
import { Extras } from './input/hooks';
import { Overlay } from './panels/Overlay';
import { boot, redeemLink, settings, signedOut } from './state/account';
import { connection, conversation, startChat } from './state/chat';
import { lazy } from './ui/lazy';

/** By then the page has loaded and a first answer has begun. */
const SETTLED_MS = 2500;

function mount(slot: string, component: ComponentChild): void {
  render(component, document.getElementById(slot) as HTMLElement);
}

/** Starts the app for the user who has signed in. The page's own markup is its frame. */
function start(): void {
  startChat();
  connection.start(boot.value.ticket, window.early);
  attachComposer(window.early);
  mount('sidebar', <Sidebar />);
  mount('header', <Header />);
  mount('stage', <Stage />);
  mount('notices', <Notices />);
  mount('place', <Place />);
  mount('extras', <Extras />);
  mount('controls', <Controls />);
  reportLooks();
  followTaps();
  watchForUpgrades(connection);
  effect(() => {
    const session = conversation.value.session.value;
    const title = conversation.value.untouched.value ? '' : session?.title;
    document.title = `${session?.status === 'waiting' ? '● ' : ''}${title ? `${title} · ` : ''}Hangar`;
  });
}

effect(() => {
  const root = document.documentElement;
  root.dataset.theme = settings.value.theme;
  root.toggleAttribute('data-signed-out', signedOut.value !== undefined);
});
mount('overlay', <Overlay />);
setTimeout(lazy(() => import('./away/device')).load, SETTLED_MS);
void redeemLink().then(() => boot.value.user && start());
