// The cookie holds the token from here on, so it need not stay in the address bar.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

// An export ends long after the key that asked for it, so a new window for it would be blocked as a pop-up.
const openWindow = window.open.bind(window);
window.open = (url, ...rest) => {
  if (!String(url).startsWith(`${location.origin}/download/`)) return openWindow(url, ...rest);
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
};

// The terminal measures its font once, so it starts only when the font is there.
const start = window.onload;
window.onload = async (event) => {
  await document.fonts.load('16px "Roboto Mono"').catch(() => {});
  start(event);
  // Focus is reported over the socket, so it waits until that is open.
  new MutationObserver((_, observer) => {
    observer.disconnect();
    document.querySelector(".xterm-helper-textarea").focus();
  }).observe(document.body, { attributeFilter: ["class"] });
};
