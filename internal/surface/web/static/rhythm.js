// @ts-check
// Passes a heart-rate strap's packets to the server, which does all the reading.

/** @typedef {EventTarget & {value: DataView, startNotifications(): Promise<unknown>}} Measurement */
/** @typedef {{getCharacteristic(name: string): Promise<Measurement>}} Service */
/** @typedef {EventTarget & {gatt: {connect(): Promise<{getPrimaryService(name: string): Promise<Service>}>}}} Strap */
/** @typedef {{requestDevice(options: object): Promise<Strap>}} Bluetooth */

const longestWait = 30000; // ms between tries to reconnect
let sending = Promise.resolve();
/** @type {Strap | undefined} */
let chosen;

/** @param {string} words */
const say = (words) => document.getElementById("strap-state")?.replaceChildren(words);

/** Packets go one after another, since beats out of order would look like variability. @param {string} packet */
function send(packet) {
  sending = sending
    .then(() => fetch("/rhythm/heart", { method: "POST", body: new URLSearchParams({ packet }) }))
    .then((answer) => answer.text())
    .then(say, () => say("The server cannot be reached."));
}

/** @param {Event} event */
function measured(event) {
  const { buffer, byteOffset, byteLength } = /** @type {Measurement} */ (event.target).value;
  send(Array.from(new Uint8Array(buffer, byteOffset, byteLength), (byte) => byte.toString(16).padStart(2, "0")).join(""));
}

/** @param {Strap} strap */
async function listen(strap) {
  for (let wait = 500; strap === chosen; wait = Math.min(2 * wait, longestWait)) {
    try {
      const service = await (await strap.gatt.connect()).getPrimaryService("heart_rate");
      const measurement = await service.getCharacteristic("heart_rate_measurement");
      const lost = new Promise((resume) => strap.addEventListener("gattserverdisconnected", resume, { once: true }));
      measurement.addEventListener("characteristicvaluechanged", measured);
      await measurement.startNotifications();
      await lost;
      wait = 250;
    } catch {
      // It is out of reach, which is told below.
    }
    send("");
    await new Promise((resume) => setTimeout(resume, wait));
  }
}

document.getElementById("strap")?.addEventListener("click", async () => {
  const { bluetooth } = /** @type {Navigator & {bluetooth?: Bluetooth}} */ (navigator);
  if (!bluetooth) return say("This browser has no Web Bluetooth. Chrome and Edge do.");
  try {
    const strap = await bluetooth.requestDevice({ filters: [{ services: ["heart_rate"] }] });
    if (strap === chosen) return;
    chosen = strap;
  } catch {
    return say("No strap was chosen.");
  }
  say("Connecting…");
  await listen(chosen);
});
