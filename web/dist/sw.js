"use strict";(()=>{var a=`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width,initial-scale=1">
    <title>Offline \xB7 Hangar</title>
    <link rel="icon" href="data:,">
    <style nonce="NONCE">
      :root { color-scheme: dark light; }
      body { margin: 0; background: light-dark(#fff, #131417); color: light-dark(#1a1b20, #e9eaee); font: 0.9375rem / 1.6 Inter, system-ui, sans-serif; }
      main { display: grid; gap: 10px; place-content: center; justify-items: center; min-height: 100dvh; padding: 0 24px; text-align: center; }
      svg { width: 40px; fill: none; stroke: light-dark(#4350cf, #9aa8ff); stroke-width: 1.5; stroke-linejoin: round; }
      h1 { margin: 0; font-size: 1.5rem; font-weight: 600; letter-spacing: -0.02em; }
      p { max-width: 24rem; margin: 0; color: light-dark(#5b5f6b, #a0a4b0); text-wrap: balance; }
      a { margin-top: 10px; padding: 9px 18px; border-radius: 8px; background: light-dark(#4350cf, #9aa8ff); color: light-dark(#fff, #10122b); font-weight: 500; text-decoration: none; }
    </style>
  </head>
  <body>
    <main>
      <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M2 20v-6a10 10 0 0 1 20 0v6zM8 20v-6h8v6"/></svg>
      <h1>Hangar cannot be reached</h1>
      <p id="why"></p>
      <p>Your drafts and unsent messages are kept on this device. This page opens Hangar as soon as it can.</p>
      <a href="/" id="retry">Try again</a>
    </main>
    <script nonce="NONCE">
      async function check() {
        document.getElementById('why').textContent = navigator.onLine
          ? 'Check that the server is running, and that this device is on its network or VPN.'
          : 'This device is offline. Copilot goes on working on the server meanwhile.';
        const reply = await fetch('/health', { signal: AbortSignal.timeout(5000) }).catch(() => {});
        if (reply?.ok) setTimeout(() => location.reload(), 500);
        else setTimeout(check, 2000);
      }
      document.getElementById('retry').onclick = (event) => {
        event.preventDefault();
        location.reload();
      };
      check();
    <\/script>
  </body>
</html>
`;self.addEventListener("install",e=>{self.skipWaiting();let t=["cors","no-cors","same-origin"].map(n=>({condition:{requestMode:n},source:"network"}));e.addRoutes?.(t).catch(()=>{})});self.addEventListener("activate",e=>{e.waitUntil(Promise.all([self.registration.navigationPreload.enable(),self.clients.claim()]))});self.addEventListener("fetch",e=>{e.request.mode==="navigate"&&e.respondWith(c(e))});async function c(e){try{let t=await e.preloadResponse??await fetch(e.request);return t.status===502||t.status===504?o():t}catch{return o()}}function o(){let e=crypto.randomUUID(),t=`'nonce-${e}'`;return new Response(a.replaceAll("NONCE",e),{status:503,headers:{"Content-Type":"text/html; charset=utf-8","Content-Security-Policy":`default-src 'none'; style-src ${t}; script-src ${t}; img-src data:; connect-src 'self'; frame-ancestors 'none'`}})}self.addEventListener("push",e=>{e.data&&e.waitUntil(l(e.data.json()))});async function l({title:e,body:t,path:n,count:i}){let s={body:t,tag:n,renotify:!0,icon:"/icon-192.png",badge:"/badge-96.png"};await self.registration.showNotification(e,s),i&&await self.navigator.setAppBadge?.(i)}self.addEventListener("notificationclick",e=>{e.notification.close(),e.waitUntil(d(e.notification.tag))});async function d(e){let[t]=await self.clients.matchAll({type:"window",includeUncontrolled:!0});if(!t)return void await self.clients.openWindow(e);t.postMessage(e),await t.focus()}})();