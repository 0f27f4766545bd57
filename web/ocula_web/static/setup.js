// Offers the browser's time zone as the hospital's.
document.querySelector("[name=time_zone]").value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
document.querySelector("#zones").append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
