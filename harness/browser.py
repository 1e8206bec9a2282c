"""Launch the machine's Chromium for Playwright."""

import shutil

# Chromium reads only the last --disable-features, so this repeats the list that Playwright passes. Several of these
# features would contact other hosts.
PLAYWRIGHT_DISABLED_FEATURES = (
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "LensOverlay",
    "MediaRouter",
    "PaintHolding",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "TcpPortRandomizationWin",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "AimEnabled",
    "PreconnectToSearch",
    "msForceBrowserSignIn",
    "msEdgeUpdateLaunchServicesPreferredVersion",
)
# These start extra renderers for each page. Without them, the browser tests use about 40% less of Chromium's CPU.
COSTLY_FEATURES = (
    "InitialWebUI",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
)


def find_chromium():
    """Return the path of Chromium or Chrome, or None if neither is on the PATH."""
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def launch_chromium(playwright, *flags):
    """Return a headless browser, started with the additional command-line `flags`."""
    features = ",".join(PLAYWRIGHT_DISABLED_FEATURES + COSTLY_FEATURES)
    return playwright.chromium.launch(executable_path=find_chromium(), args=[f"--disable-features={features}", *flags])
