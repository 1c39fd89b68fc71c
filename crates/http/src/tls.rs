use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The one provider of the build. This also makes it the default, for libraries that take no other.
pub fn set_up_tls() -> Arc<CryptoProvider> {
    // It lacks post-quantum key exchange, but the other provider is a far larger C build.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    provider.clone().install_default().ok();
    provider.into()
}
