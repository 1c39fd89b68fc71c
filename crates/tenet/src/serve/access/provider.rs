//! OpenID Connect: the code flow with PKCE.

use std::io::{self, Read};
use std::time::Duration;

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType,
    CoreJwsSigningAlgorithm, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use tenet_http::is_loopback;
use tenet_ops::commands::serving::client_secret;
use tenet_ops::{Code, Error};
use tenet_state::Account;

use super::origin::Origin;
use super::sessions::Expiring;
use crate::serve::Serve;

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: u64 = 1 << 20;
/// The others either sign nothing, or with a secret that the client has too.
const ALGORITHMS: [CoreJwsSigningAlgorithm; 2] =
    [CoreJwsSigningAlgorithm::RsaSsaPkcs1V15Sha256, CoreJwsSigningAlgorithm::EcdsaP256Sha256];

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub(in crate::serve) struct Provider {
    issuer: IssuerUrl,
    id: ClientId,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
    /// The sign-ins that have begun, under the cookies of their browsers and their states.
    pub(super) begun: Expiring<Begun>,
}

#[derive(Clone)]
pub(super) struct Begun {
    pub(super) state: String,
    nonce: String,
    verifier: String,
    /// The page that was asked for.
    pub(super) next: String,
}

impl Provider {
    /// It is not asked yet, so that the server starts while it is down.
    pub(in crate::serve) fn of(options: &Serve, origin: &Origin) -> Result<Option<Self>, Error> {
        let Some((issuer, id)) = options.oidc_issuer.as_ref().zip(options.oidc_client.as_ref())
        else {
            return Ok(None);
        };
        let bad = || {
            Error::new(
                Code::Usage,
                "`--oidc-issuer` is not an https address",
                "Give the provider's `issuer`, exactly.",
            )
        };
        Ok(Some(Self {
            issuer: IssuerUrl::new(issuer.trim().into())
                .ok()
                .filter(|it| is_safe(it.url()))
                .ok_or_else(bad)?,
            id: ClientId::new(id.trim().into()),
            secret: client_secret(options.oidc_secret.as_deref())?.map(ClientSecret::new),
            callback: RedirectUrl::new(format!("{origin}/login/callback"))
                .map_err(Error::internal)?,
            begun: Expiring::default(),
        }))
    }

    /// Its settings and keys are read anew each time, so a rotation counts at once, in both ways.
    fn client(&self) -> Result<Client, Error> {
        let metadata =
            CoreProviderMetadata::discover(&self.issuer, &send).map_err(|it| down(&it))?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let auth_type = match methods {
            Some(all) if !all.contains(&CoreClientAuthMethod::ClientSecretBasic) => {
                AuthType::RequestBody
            }
            _ => AuthType::BasicAuth,
        };
        let client =
            CoreClient::from_provider_metadata(metadata, self.id.clone(), self.secret.clone());
        Ok(client.set_redirect_uri(self.callback.clone()).set_auth_type(auth_type))
    }

    /// It gives where to send the browser.
    pub(super) fn begin(&self, next: String) -> Result<(String, Begun), Error> {
        let (client, (challenge, verifier)) =
            (self.client()?, PkceCodeChallenge::new_random_sha256());
        let request = client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            CsrfToken::new_random,
            Nonce::new_random,
        );
        let (url, state, nonce) =
            request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url();
        let (state, nonce, verifier) =
            (state.into_secret(), nonce.secret().clone(), verifier.into_secret());
        Ok((url.into(), Begun { state, nonce, verifier, next }))
    }

    /// The account, and its email if that is verified.
    pub(super) fn finish(
        &self,
        begun: &Begun,
        code: String,
    ) -> Result<(Account, Option<String>), Error> {
        let client = self.client()?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code)).map_err(|it| down(&it))?;
        let tokens = match exchange
            .set_pkce_verifier(PkceCodeVerifier::new(begun.verifier.clone()))
            .request(&send)
        {
            Err(RequestTokenError::ServerResponse(why))
                if *why.error() == CoreErrorResponseType::InvalidGrant =>
            {
                return Err(refused(&format!("the provider says {why}")));
            }
            Err(RequestTokenError::ServerResponse(why))
                if *why.error() == CoreErrorResponseType::InvalidClient =>
            {
                let message = format!("the sign-in provider refuses this server: {why}");
                let hint = "Whoever runs it must check `--oidc-client` and its secret.";
                return Err(Error::new(Code::BadSetting, message, hint));
            }
            tokens => tokens.map_err(|it| down(&it))?,
        };
        let token = tokens.id_token().ok_or_else(|| refused("the provider gave no ID token"))?;
        let verifier = client.id_token_verifier().set_allowed_algs(ALGORITHMS);
        let claims = token
            .claims(&verifier, &Nonce::new(begun.nonce.clone()))
            .map_err(|it| refused(&causes(&it)))?;
        if claims.subject().is_empty() || claims.authorized_party().is_some_and(|it| *it != self.id)
        {
            return Err(refused("the ID token has no subject, or was given to another client"));
        }
        let account =
            Account { issuer: self.issuer.to_string(), subject: claims.subject().to_string() };
        // In the code flow a provider may keep the email out of the ID token (OIDC Core, 5.4).
        let asked = || {
            let request =
                client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()));
            let info: CoreUserInfoClaims = request.ok()?.request(&send).ok()?;
            Some((info.email()?.to_string(), info.email_verified()))
        };
        let email =
            claims.email().map(|it| (it.to_string(), claims.email_verified())).or_else(asked);
        Ok((account, email.filter(|it| it.1 == Some(true)).map(|it| it.0)))
    }
}

fn is_safe(url: &reqwest::Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && url.host_str().is_some_and(is_loopback))
}

fn send(request: HttpRequest) -> io::Result<HttpResponse> {
    let mut request = reqwest::blocking::Request::try_from(request).map_err(io::Error::other)?;
    let url = tenet_http::Url::join(request.url().as_str(), "").filter(|_| is_safe(request.url()));
    let client = url
        .ok_or_else(|| io::Error::other("it names an address that is not https"))?
        .blocking_client();
    *request.timeout_mut() = Some(TIMEOUT);
    let response = client
        .and_then(|it| it.execute(request))
        .map_err(|it| io::Error::other(tenet_http::cause(&it)))?;
    let mut answer = HttpResponse::default();
    (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
    response.take(MAX_ANSWER_BYTES).read_to_end(answer.body_mut())?;
    Ok(answer)
}

fn causes(error: &dyn std::error::Error) -> String {
    Vec::from_iter(std::iter::successors(Some(error), |it| it.source()).map(ToString::to_string))
        .join(": ")
}

fn down(error: &dyn std::error::Error) -> Error {
    let message = format!("the sign-in provider did not answer as it should: {}", causes(error));
    Error::new(Code::Network, message, "Try again. If it stays so, check `--oidc-issuer`.")
}

pub(super) fn refused(why: &str) -> Error {
    Error::new(Code::BadToken, format!("the sign-in was refused: {why}"), "Sign in again.")
}
