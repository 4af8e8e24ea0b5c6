// Lets the event loop turn.

/** @param {() => void} task Unlike a timer, a message is not delayed, even in a background tab. */
export function byMessage(task) {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    task();
  });
  port1.start();
  port2.postMessage(0);
}
