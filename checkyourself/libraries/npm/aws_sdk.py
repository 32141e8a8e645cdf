"""Version 2 of Amazon's SDK."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model
from checkyourself.libraries import dynamodb, services

LIBRARY = Library(
    "import AWS from 'aws-sdk'\nconst db = new AWS.DynamoDB.DocumentClient()\nconst s3 = "
    "new AWS.S3()",
    Model(
        "**.DocumentClient.{get,put,update,delete,query,scan} "
        "**.{DynamoDB,dynamodb}.{{get,put,update,delete}Item,query,scan}",
        dynamodb.request,
        "db.query({ TableName: 'notes', KeyConditionExpression: '#o = :o', "
        "ExpressionAttributeNames: { '#o': 'owner' }, ExpressionAttributeValues: { ':o': "
        "user } }).promise()",
        "read notes owner=session",
    ),
    Model(
        "**.DocumentClient.{batch,transact}{Get,Write} "
        "**.{DynamoDB,dynamodb}.{batch{Get,Write}Item,transact{Get,Write}Items}",
        dynamodb.several,
        "db.batchGet({ RequestItems: { notes: { Keys: [{ id: input.id }] } } })",
        "read notes id=input",
    ),
    Model(
        "**.{S3,s3}.{getObject,listObjects,listObjectsV2}",
        Does(Action.READ, named=services.FILES, keys="name=Key|Prefix"),
        "s3.getObject({ Key: input.name })",
        "read name=input",
    ),
    Model(
        "**.{S3,s3}.{putObject,upload}",
        Does(Action.UPLOAD, named="storage", values="name=Key content=Body|0 type=ContentType"),
        "s3.upload({ Key: input.name, Body: input.file })",
        "upload name=input",
    ),
    Model(
        "**.{S3,s3}.deleteObject{,s}",
        Does(Action.DELETE, named=services.FILES, keys="name=Key|Delete"),
        "s3.deleteObject({ Key: input.name })",
        "delete name=input",
    ),
    Model(
        "**.{S3,s3}.getSignedUrl{,Promise}",
        services.presigned,
        "s3.getSignedUrl('putObject', { Key: input.name })",
        "upload name=input content=input",
    ),
)
