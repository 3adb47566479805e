// A worker that answers each message a frame later. Its timers keep their pace while the page is hidden, and the page's do not.

onmessage = () => setTimeout(() => postMessage(null), 16);
