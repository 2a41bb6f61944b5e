//! API keys installed at startup.

use uuid::Uuid;

use crate::access::{Caller, OPERATOR_KEY_ID, Role, compute_sha256, generate_key};
use crate::problem::Result;
use crate::store::Store;
use crate::store::keys::NewKey;

const DEMO_KEY_ID: Uuid = Uuid::from_u128(1);

/// Sets the operator key to `configured_key`. If no key is configured or stored, generates one and
/// returns it.
pub async fn install_operator_key(
    store: &Store,
    configured_key: Option<&str>,
) -> Result<Option<String>> {
    let key = configured_key.map_or_else(generate_key, |key| Ok(key.trim().into()))?;
    let new_key = NewKey {
        id: OPERATOR_KEY_ID,
        name: "operator",
        role: Role::Operator,
        hash: compute_sha256(&key),
    };
    let is_installed = store.install_key(new_key, configured_key.is_some()).await?;
    Ok((is_installed && configured_key.is_none()).then_some(key))
}

/// The demo prints its key, so it uses a dedicated key, which the next start revokes or replaces.
pub async fn rotate_demo_key(store: &Store, is_enabled: bool) -> Result<Option<String>> {
    if !is_enabled {
        store.revoke_key(&Caller::for_startup(), DEMO_KEY_ID).await?;
        return Ok(None);
    }
    let key = generate_key()?;
    let new_key =
        NewKey { id: DEMO_KEY_ID, name: "demo", role: Role::Admin, hash: compute_sha256(&key) };
    store.install_key(new_key, true).await?;
    Ok(Some(key))
}
